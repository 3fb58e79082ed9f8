"""Monthly totals that are the same before and after an erasure."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

from django.db.models import Count, DateField, F, QuerySet
from django.db.models.functions import TruncMonth

from replyqa.agents.models import Agent
from replyqa.analytics.services import tallies_keep
from replyqa.conversations.models import Conversation, Message
from replyqa.delivery.models import Delivery
from replyqa.pipeline.models import Turn
from replyqa.privacy.models import ErasedCount
from safety.verdict import Source

TURNS, CRISIS_REFERRALS, UNJUDGED = "turns", "crisis_referrals", "unjudged"


def counts_keep(*, agent_id: int, messages: QuerySet[Message]) -> None:
    """Call in the transaction that deletes these messages."""
    tallies_keep(messages=messages)
    turns, deliveries = Turn.objects.filter(message__in=messages), Delivery.objects.filter(in_reply_to__in=messages)
    counts: Counter[tuple[date, str]] = Counter()
    for month, name, count in _tally(turns, deliveries):
        counts[month, name] += count
    # In one order, so that two erasures can't each hold a row that the other wants.
    for (month, name), count in sorted(counts.items()):
        row = ErasedCount.objects.get_or_create(agent_id=agent_id, month=month, name=name)[0]
        ErasedCount.objects.filter(pk=row.pk).update(count=F("count") + count)


def counts_by_month(agents: QuerySet[Agent], *, year: int) -> dict[date, Counter[str]]:
    """Real customers' turns, whether they are still stored or not. Months without any are left out."""
    period = {
        "created_at__gte": datetime(year, 1, 1, tzinfo=UTC),
        "created_at__lt": datetime(year + 1, 1, 1, tzinfo=UTC),
    }
    stored = _tally(
        Turn.objects.filter(agent__in=agents, **period), Delivery.objects.filter(agent__in=agents, **period)
    )
    erased = ErasedCount.objects.filter(agent__in=agents, month__year=year).values_list("month", "name", "count")
    months: dict[date, Counter[str]] = defaultdict(Counter)
    for month, name, count in (*stored, *erased):
        months[month][name] += count
    return dict(sorted(months.items()))


def _tally(turns: QuerySet[Turn], deliveries: QuerySet[Delivery]) -> Iterator[tuple[date, str, int]]:
    for month, outcome, source, level, category, count in _grouped(
        turns, "outcome", "safety_source", "safety_level", "category"
    ):
        verdict = [f"safety_level.{level}", f"category.{category}"] if source == Source.MODEL else [UNJUDGED]
        for name in (TURNS, *([f"outcome.{outcome}"] if outcome else []), *verdict):
            yield month, name, count
    referrals = deliveries.filter(purpose=Delivery.Purpose.CRISIS, status=Delivery.Status.DELIVERED)
    for month, count in _grouped(referrals):
        yield month, CRISIS_REFERRALS, count


def _grouped(rows: QuerySet[Any], *columns: str) -> Any:
    real = rows.filter(conversation__kind=Conversation.Kind.LIVE).order_by()
    by_month = real.annotate(month=TruncMonth("created_at", output_field=DateField(), tzinfo=UTC))
    return by_month.values_list("month", *columns).annotate(Count("pk"))
