from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from django.db.models import Q

from replyqa.analytics.counting import counted
from replyqa.analytics.models import LateChange, Rollup
from replyqa.analytics.quarters import overlap, quarter_of, start_of, stretches_of
from replyqa.analytics.rollups import LENGTHS, rolled_up
from replyqa.analytics.scans import of_agents

Span = tuple[datetime, datetime]  # The end is not in it.


@dataclass(frozen=True)
class Figures:
    total: Counter[str]
    by_span: Sequence[Counter[str]]


def figures_of(agent_keys: Collection[int] | None, spans: Sequence[Span]) -> Figures:
    """`spans` follow one another without gaps. None stands for every agent.

    Rows are counted only where no roll-up can be trusted: in the last minutes, and where something has just changed.
    """
    edges = [quarter_of(moment) for moment in (spans[0][0], *(end for _, end in spans))]
    whole = range(edges[0], edges[-1])
    changes = LateChange.objects.values_list("start", flat=True).distinct()
    changed = {quarter_of(start) for start in changes}
    stored = overlap(rolled_up(), whole) or range(whole.start, whole.start)
    unstored = [
        range(whole.start, stored.start),
        *stretches_of(quarter for quarter in changed if quarter in stored),
        range(stored.stop, whole.stop),
    ]
    parts = [(quarter, figures) for (quarter, _), figures in counted([*filter(None, unstored)], agent_keys).items()]
    parts += _read([overlap(stored, range(*pair)) for pair in pairwise(edges)], changed, agent_keys)

    by_span: list[Counter[str]] = [Counter() for _ in spans]
    for quarter, figures in parts:
        by_span[bisect_right(edges, quarter) - 1].update(figures)
    return Figures(sum(by_span, Counter()), by_span)


def _read(
    stretches: Sequence[range], changed: Collection[int], agent_keys: Collection[int] | None
) -> Iterator[tuple[int, Counter[str]]]:
    """The fewest roll-ups that cover each stretch and no changed quarter, each with its first quarter."""
    outdated = {(length, quarter - quarter % length) for quarter in changed for length in LENGTHS}
    starts: dict[int, list[datetime]] = {length: [] for length in LENGTHS}
    for stretch in stretches:
        at = stretch.start
        while at < stretch.stop:
            fitting = (one for one in LENGTHS if at % one == 0 and at + one <= stretch.stop)
            if length := max((one for one in fitting if (one, at) not in outdated), default=0):
                starts[length].append(start_of(at))
            at += length or 1
    wanted = Q(*(Q(quarters=length, start__in=some) for length, some in starts.items()), _connector=Q.OR)
    for start, figures in of_agents(Rollup.objects.filter(wanted), "agent", agent_keys).values_list("start", "figures"):
        yield quarter_of(start), figures
