"""Time in quarters of an hour, numbered from 1970. Every time zone's hours and days begin on one."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import BigIntegerField, Func

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
QUARTER = timedelta(minutes=15)


def quarter_of(moment: datetime) -> int:
    return (moment - EPOCH) // QUARTER


def start_of(quarter: int) -> datetime:
    return EPOCH + quarter * QUARTER


class QuarterOf(Func):
    """`quarter_of` in SQL."""

    template = "FLOOR(EXTRACT(EPOCH FROM %(expressions)s) / 900)::bigint"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        # Cut at the second, or SQLite may round a quarter's last instant into the next.
        return self.as_sql(compiler, connection, template="(strftime('%%%%s', substr(%(expressions)s, 1, 19)) / 900)")


def stretches_of(quarters: Iterable[int]) -> list[range]:
    """In order, with neighbours joined."""
    stretches: list[range] = []
    for quarter in sorted(set(quarters)):
        first = stretches.pop().start if stretches and stretches[-1].stop == quarter else quarter
        stretches.append(range(first, quarter + 1))
    return stretches


def overlap(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))
