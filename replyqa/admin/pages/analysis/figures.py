"""Each figure of the dashboard, with the address of the list that shows exactly its rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from audit.models import QualityAudit
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.analysis.charts import ColumnChart, Figure, bar_chart, column_chart
from replyqa.admin.pages.analysis.period import Period
from replyqa.admin.pages.analysis.turns import OUTCOMES
from replyqa.analytics.decisions import BRACKETS
from replyqa.analytics.selectors import Figures
from replyqa.pipeline.models import Outcome
from replyqa.review.models import HoldReason
from safety import choices
from safety.verdict import JUDGED_SOURCES, Category, SafetyLevel

Choices = Iterable[tuple[str, Any]]


@dataclass(frozen=True)
class Board:
    figures: Figures
    period: Period
    agent: Mapping[str, int]  # The filter for the chosen agent, or none.

    def url(self, route: str, period: Period | None = None, /, **filters: str) -> str:
        return reverse(route, query={**self.agent, **(period or self.period).query, **filters})

    def figure(self, name: str, label: Any = "", route: str = "turns", **filters: str) -> Figure:
        return Figure(label, self.figures.total[name], self.url(route, **filters), name.rpartition(".")[2])

    def each(self, group: str, values: Choices, route: str, by: str, **filters: str) -> list[Figure]:
        return [self.figure(f"{group}.{key}", label, route, **filters, **{by: key}) for key, label in values]

    def over_time(self, group: str, values: Choices) -> ColumnChart:
        """`group` is also the name of the filter in the list of turns."""
        legend = self.each(group, values, "turns", group)
        parts = [(str(one.label), one.key) for one in legend]
        columns = []
        for column, counts in zip(self.period.columns(), self.figures.by_span, strict=True):
            url = self.url("turns", column)
            stack = [Figure(label, counts[f"{group}.{key}"], f"{url}&{group}={key}", key) for label, key in parts]
            columns.append((column, [figure for figure in stack if figure.amount]))
        return column_chart(legend, columns)


def headlines(board: Board) -> dict[str, Any]:
    total = board.figures.total
    sent, held = total["outcome.sent"], total["outcome.held"]
    rewrites = total["rewrite.worked"] + total["rewrite.failed"]
    return {
        "turns": board.figure("turns"),
        "shadow": board.figure("shadow", shadow="true"),
        "sent": board.figure("outcome.sent", outcome=Outcome.SENT),
        "held": board.figure("outcome.held", outcome=Outcome.HELD),
        "sent_share": _share(sent, sent + held),
        "crises": board.figure("level.crisis", level=SafetyLevel.CRISIS),
        "unjudged": board.figure("unjudged", source="unjudged"),
        "rewrites_worked": board.figure("rewrite.worked", rewrite="worked"),
        "rewrites_failed": board.figure("rewrite.failed", rewrite="failed"),
        "rewrites_share": _share(total["rewrite.worked"], rewrites),
        "decided": board.figure("decided", route="desk_drafts", waited="any"),
        "mean_wait": _duration(total["seconds_waited"] / total["decided"]) if total["decided"] else "",
        "model_calls": board.figure("model_calls", order="slowest"),
        "mean_latency": _duration(total["model_milliseconds"] / total["model_calls"] / 1000)
        if total["model_calls"]
        else "",
        "input_tokens": board.figure("input_tokens", order="tokens"),
        "output_tokens": board.figure("output_tokens", order="tokens"),
    }


def charts(board: Board) -> dict[str, Any]:
    checks = CHECK_LABELS.items()
    unjudged = [source for source in choices.SOURCES if source[0] not in JUDGED_SOURCES]
    # The ordinary messages are left out of these two: beside them, a spike of ten would not show.
    risky_levels = [level for level in choices.LEVELS if level[0] != SafetyLevel.SAFE]
    risky_categories = [category for category in choices.CATEGORIES if category[0] != Category.NORMAL]
    return {
        "levels": board.over_time("level", risky_levels),
        "categories": board.over_time("category", risky_categories),
        "outcomes": board.over_time("outcome", OUTCOMES),
        "holds": bar_chart(board.each("hold", HoldReason.choices, "turns", "hold_reason", outcome=Outcome.HELD)),
        "failures": bar_chart(
            board.each("failed", checks, "quality_audits", "failed_check", purpose=QualityAudit.Purpose.DRAFT)
        ),
        "overrides": bar_chart(board.each("overridden", checks, "desk_drafts", "failed_check", overridden="true")),
        "waits": bar_chart(board.each("decided", BRACKETS, "desk_drafts", "waited"), keep_order=True),
        "unjudged_sources": [one for one in board.each("unjudged", unjudged, "turns", "source") if one.amount],
    }


def _share(part: int, whole: int) -> str:
    """Never rounded to all or to none unless it is."""
    if not whole:
        return ""
    return f"{part / whole if part in (0, whole) else min(max(part / whole, 0.001), 0.999):.1%}".replace(".0%", "%")


def _duration(seconds: float) -> str:
    if seconds < 1:
        return _("%d ms") % round(seconds * 1000)
    if seconds < 90:
        return _("%.1f s") % seconds
    return _("%d min") % round(seconds / 60) if seconds < 5400 else _("%.1f h") % (seconds / 3600)
