"""Monthly totals, for reports. They are the same before and after an erasure."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, date, datetime
from itertools import pairwise

from replyqa.analytics.counting import amounts_of
from replyqa.analytics.quarters import start_of
from replyqa.analytics.scans import of_agents
from replyqa.analytics.selectors import figures_of
from replyqa.analytics.sources import REFERRALS

# These names are in the API.
PUBLISHED = ("turns", "unjudged", "outcome.", "level.", "category.", "crisis_referrals")


def counts_by_month(agent_keys: Collection[int] | None, *, year: int) -> dict[date, Counter[str]]:
    """Months are in UTC, and those with nothing to count are left out."""
    starts = [datetime(year + month // 12, month % 12 + 1, 1, tzinfo=UTC) for month in range(13)]
    totals = figures_of(agent_keys, list(pairwise(starts))).by_span
    referrals = REFERRALS.rows().filter(created_at__gte=starts[0], created_at__lt=starts[-1])
    for quarter, _, figure, amount in amounts_of(REFERRALS, of_agents(referrals, "agent", agent_keys)):
        totals[start_of(quarter).month - 1][figure] += amount
    months = {}
    for start, total in zip(starts, totals, strict=False):
        counts = {name: count for name, count in total.items() if name.startswith(PUBLISHED) and name[-1] != "."}
        if counts:
            months[start.date()] = Counter(counts)
    return months
