"""Keeps the roll-ups equal to what counting the rows would give.

A quarter of an hour is rolled up a while after it ends. A turn that is over by then costs nothing here. Whatever
changes an older row calls `rollups_outdate`, which saving a turn or a draft does by itself.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from replyqa.agents.models import Agent
from replyqa.analytics.counting import Counts, counted, first_to_count
from replyqa.analytics.models import LateChange, Rollup
from replyqa.analytics.quarters import quarter_of, start_of, stretches_of
from replyqa.core.leases import Lease

DAY = 96
# The blocks' lengths in quarters. Each is made of whole blocks of the one before, so a day anywhere takes few of them.
LENGTHS = (1, 4, 16, DAY)
# Both are from a quarter's end. The time between them allows for a slow commit, and for clocks that differ.
LATE_AFTER, ROLLED_UP_AFTER = timedelta(minutes=5), timedelta(minutes=10)
CHANGES_PER_STEP = 500


def rolled_up() -> range:
    """The quarters that have been rolled up. They are taken in order, and one with nothing in it has no row."""
    starts = Rollup.objects.filter(quarters=1).order_by("start").values_list("start", flat=True)
    first, last = starts.first(), starts.last()
    return range(quarter_of(first), quarter_of(last) + 1) if first and last else range(0)


def rollups_outdate(*, created: Iterable[datetime]) -> None:
    """Rows that were made at these times have changed. Call it in the same transaction, or after it."""
    recent = quarter_of(timezone.now() - LATE_AFTER)
    if late := {quarter for quarter in map(quarter_of, created) if quarter < recent}:
        LateChange.objects.bulk_create(LateChange(start=start_of(quarter)) for quarter in late)


def rollups_refresh(*, lease: Lease) -> bool:
    """Returns whether there may be more to do."""
    changes = dict(LateChange.objects.order_by("start").values_list("pk", "start")[:CHANGES_PER_STEP])
    done, due = rolled_up().stop, quarter_of(timezone.now() - ROLLED_UP_AFTER)
    for stretch in stretches_of(quarter for quarter in map(quarter_of, changes.values()) if quarter < done):
        _roll_up(stretch, lease)
    while (first := first_to_count(done)) is not None and first < due:
        done = min(_block_of(first, DAY) + DAY, due)
        _roll_up(range(first, done), lease)
    if changes:
        with transaction.atomic():
            lease.confirm()
            LateChange.objects.filter(pk__in=changes).delete()
    return len(changes) == CHANGES_PER_STEP


def _roll_up(stretch: range, lease: Lease) -> None:
    counts = counted([stretch])  # Before the transaction: on SQLite, that keeps every other writer waiting.
    with transaction.atomic():
        lease.confirm()
        agents = set(Agent.objects.filter(pk__in={agent for _, agent in counts}).values_list("pk", flat=True))
        _replace(1, stretch, {key: one for key, one in counts.items() if key[1] in agents})  # One may just have gone.
        for shorter, length in pairwise(LENGTHS):
            stretch = range(_block_of(stretch.start, length), _block_of(stretch[-1], length) + length)
            sums: Counts = defaultdict(Counter)
            for start, agent, figures in _blocks(shorter, stretch).values_list("start", "agent", "figures"):
                sums[_block_of(quarter_of(start), length), agent].update(figures)
            _replace(length, stretch, sums)


def _replace(length: int, stretch: range, counts: Counts) -> None:
    _blocks(length, stretch).delete()
    Rollup.objects.bulk_create(
        Rollup(agent_id=agent, start=start_of(quarter), quarters=length, figures=figures)
        for (quarter, agent), figures in counts.items()
    )


def _blocks(length: int, stretch: range) -> QuerySet[Rollup]:
    return Rollup.objects.filter(quarters=length, start__gte=start_of(stretch.start), start__lt=start_of(stretch.stop))


def _block_of(quarter: int, length: int) -> int:
    return quarter - quarter % length
