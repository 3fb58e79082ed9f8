from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet, Sum, Value

from replyqa.analytics.models import Tally
from replyqa.analytics.scans import with_owner
from replyqa.analytics.sources import ON_DASHBOARD, ORDINARY, TURNS, Source

Span = tuple[datetime, datetime]  # The end is not in it.


@dataclass(frozen=True)
class Figures:
    total: Counter[str]
    by_span: Sequence[Counter[str]]  # Only the figures that come from turns are complete here.
    erased_turns: int  # Counted in the others, but there is no row to show.


def figures_of(
    agent_keys: Collection[int] | None, spans: Sequence[Span], *, sources: Sequence[Source] = ON_DASHBOARD
) -> Figures:
    """`spans` follow one another without gaps. None stands for every agent."""
    by_span: list[Counter[str]] = [Counter() for _ in spans]
    whole = [(spans[0][0], spans[-1][1])]
    for source in sources:
        rows = _of_agents(source.rows(), source.agent_path, agent_keys)
        kinds = [rows.filter(ORDINARY), rows.exclude(ORDINARY)] if source is TURNS else [rows]
        parts = [
            source.groups(kind.filter(created_at__gte=start, created_at__lt=end), span=Value(number))
            for kind in kinds
            for number, (start, end) in enumerate(spans if source is TURNS else whole)
        ]
        for group in _joined(parts):
            for name, amount in source.read(group):
                by_span[group["span"]][name] += amount
    erased = _tallied(agent_keys, spans)
    for tally in erased:
        by_span[tally["span"]][tally["figure"]] += tally["total"]
    erased_turns = sum(tally["total"] for tally in erased if tally["figure"] == "turns")
    return Figures(sum(by_span, Counter()), by_span, erased_turns)


def _tallied(agent_keys: Collection[int] | None, spans: Sequence[Span]) -> list[dict[str, Any]]:
    tallies = _of_agents(Tally.objects.all(), "agent", agent_keys)
    if not tallies.filter(hour__gte=spans[0][0], hour__lt=spans[-1][1]).exists():
        return []
    return _joined(
        [
            tallies.filter(hour__gte=start, hour__lt=end)
            .values("figure", span=Value(number))
            .annotate(total=Sum("amount"))
            for number, (start, end) in enumerate(spans)
        ]
    )


def _of_agents(rows: QuerySet[Any], agent_path: str, agent_keys: Collection[int] | None) -> QuerySet[Any]:
    return rows if agent_keys is None else with_owner(rows, agent_path).filter(owner__in=agent_keys)


def _joined(parts: Sequence[QuerySet[Any]]) -> list[dict[str, Any]]:
    """One query, in which each span reads its own stretch of an index. No row's time has to be converted."""
    return list(parts[0].union(*parts[1:], all=True) if len(parts) > 1 else parts[0])
