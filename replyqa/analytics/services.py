from collections import Counter
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import TruncHour

from replyqa.analytics.models import Tally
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
        for group in source.groups(rows, hour=TruncHour("created_at", tzinfo=UTC), owner=F(source.agent_path)):
            for figure, amount in source.read(group):
                kept[group["hour"], group["owner"], figure] += amount
    # Made empty and then added to, in order, so that two erasures at once neither lose a count nor deadlock.
    amounts = sorted((+kept).items())
    empty = [Tally(hour=hour, agent_id=agent, figure=figure) for (hour, agent, figure), _ in amounts]
    Tally.objects.bulk_create(empty, ignore_conflicts=True)
    for (hour, agent, figure), amount in amounts:
        Tally.objects.filter(hour=hour, agent_id=agent, figure=figure).update(amount=F("amount") + amount)
