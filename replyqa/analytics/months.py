"""Monthly totals, for reports. They are the same before and after an erasure."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, date, datetime
from itertools import pairwise

from replyqa.analytics.selectors import figures_of
from replyqa.analytics.sources import REFERRALS, TURNS

# These names are in the API.
PUBLISHED = ("turns", "unjudged", "outcome.", "level.", "category.", "crisis_referrals")


def counts_by_month(agent_keys: Collection[int] | None, *, year: int) -> dict[date, Counter[str]]:
    """Months are in UTC, and those with nothing to count are left out."""
    starts = [datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC) for month in range(13)]
    months = {}
    for start, end in pairwise(starts):
        total = figures_of(agent_keys, [(start, end)], sources=(TURNS, REFERRALS)).total
        counts = {name: count for name, count in total.items() if name.startswith(PUBLISHED) and name[-1] != "."}
        if counts:
            months[start.date()] = Counter(counts)
    return months
