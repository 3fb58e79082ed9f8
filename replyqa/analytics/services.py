from collections import Counter
from datetime import datetime

from django.db import transaction
from django.db.models import F, QuerySet

from replyqa.analytics.counting import amounts_of
from replyqa.analytics.models import Tally
from replyqa.analytics.quarters import start_of
from replyqa.analytics.rollups import rollups_outdate
from replyqa.analytics.sources import SOURCES
from replyqa.conversations.models import Message


@transaction.atomic
def tallies_keep(*, messages: QuerySet[Message]) -> None:
    """Keep what these messages add to the dashboard's figures.

    Call it once, in the transaction that then deletes the messages and their quality audits.
    """
    kept: Counter[tuple[datetime, int, str]] = Counter()
    for source in SOURCES:
        rows = source.rows().filter(**{f"{source.message_path}__in": messages.values("pk")})
        for quarter, agent, figure, amount in amounts_of(source, rows):
            kept[start_of(quarter), agent, figure] += amount
    # Made empty and then added to, in order, so that two erasures at once neither lose a count nor deadlock.
    amounts = sorted(kept.items())
    empty = [Tally(start=start, agent_id=agent, figure=figure) for (start, agent, figure), _ in amounts]
    Tally.objects.bulk_create(empty, ignore_conflicts=True)
    for (start, agent, figure), amount in amounts:
        Tally.objects.filter(start=start, agent_id=agent, figure=figure).update(amount=F("amount") + amount)
    rollups_outdate(created=(start for start, _, _ in kept))
