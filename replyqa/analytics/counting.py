"""Figures counted from the rows, and from the tallies of those that were erased."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet

from replyqa.analytics.models import Tally
from replyqa.analytics.quarters import QuarterOf, quarter_of, start_of
from replyqa.analytics.scans import of_agents
from replyqa.analytics.sources import ROLLED_UP, Source

Counts = dict[tuple[int, int], Counter[str]]  # By quarter and agent's key.

STRETCHES_PER_QUERY = 200  # SQLite limits the depth of a condition.


def counted(stretches: Sequence[range], agent_keys: Collection[int] | None = None) -> Counts:
    counts: Counts = defaultdict(Counter)
    for first in range(0, len(stretches), STRETCHES_PER_QUERY):
        some = stretches[first : first + STRETCHES_PER_QUERY]
        for source in ROLLED_UP:
            rows = of_agents(source.rows(), source.agent_path, agent_keys).filter(_within("created_at", some))
            for quarter, agent, figure, amount in amounts_of(source, rows):
                counts[quarter, agent][figure] += amount
        tallies = of_agents(Tally.objects.filter(_within("start", some)), "agent", agent_keys)
        for start, agent, figure, amount in tallies.values_list("start", "agent", "figure", "amount"):
            counts[quarter_of(start), agent][figure] += amount
            if figure == "turns":
                counts[quarter_of(start), agent]["erased_turns"] += amount
    return counts


def amounts_of(source: Source, rows: QuerySet[Any]) -> Iterator[tuple[int, int, str, int]]:
    """What these of the source's rows add: the quarter, the agent's key, the figure and the amount."""
    for group in source.groups(rows, quarter=QuarterOf("created_at"), owner_key=F(source.agent_path)):
        for figure, amount in source.read(group):
            if amount:
                yield group["quarter"], group["owner_key"], figure, amount


def first_to_count(since: int) -> int | None:
    """The first quarter from this one on that has a row or a tally."""
    tables = [*((source.rows(), "created_at") for source in ROLLED_UP), (Tally.objects.all(), "start")]
    firsts = (
        rows.filter(**{f"{time}__gte": start_of(since)}).order_by(time).values_list(time, flat=True).first()
        for rows, time in tables
    )
    return min(map(quarter_of, filter(None, firsts)), default=None)


def _within(column: str, stretches: Sequence[range]) -> Q:
    each = (Q((f"{column}__gte", start_of(one.start)), (f"{column}__lt", start_of(one.stop))) for one in stretches)
    return Q(*each, _connector=Q.OR)
