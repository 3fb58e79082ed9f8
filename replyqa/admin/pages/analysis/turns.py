"""Every turn, under the filters that the dashboard's figures link to."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import F, Q
from django.db.models.lookups import In
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.models import FailedCheck
from replyqa.admin import filtering
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.analysis import cells
from replyqa.admin.pages.analysis.cells import Cell
from replyqa.admin.pages.analysis.listing import Filters, Listing, Rows
from replyqa.analytics.scans import unindexed
from replyqa.analytics.sources import REWRITE_WORKED
from replyqa.conversations.models import Message
from replyqa.pipeline.models import Outcome, Turn
from replyqa.review.models import HoldReason
from safety import choices
from safety.verdict import JUDGED_SOURCES

# A turn in shadow mode goes by what would have happened.
OUTCOMES = [choice for choice in (*Outcome.choices[1:], Outcome.choices[0]) if choice[0] != Outcome.SHADOW]
OUTCOME_TONES: dict[str, str] = {
    Outcome.SENT: "good",
    Outcome.HELD: "warn",
    Outcome.REFUSED: "bad",
    Outcome.CRISIS: "crisis",
}
UNJUDGED_SOURCES = [source for source, _label in choices.SOURCES if source not in JUDGED_SOURCES]


def judged_as(column: str, value: str) -> Q:
    return Q(**{column: value}, safety_source__in=sorted(JUDGED_SOURCES))


def failed(check_id: str) -> Q:
    """Any text that was gated for the turn failed this check."""
    messages = FailedCheck.objects.filter(check_id=check_id).values("message_key")
    return Q(In(unindexed("message"), messages))


class TurnFilters(Filters):
    searched = ("message__text",)

    hour = filters.TypedChoiceFilter(
        label=_("Hour"), choices=[(hour, hour) for hour in range(24)], method="by_hour", widget=forms.HiddenInput
    )
    level = filtering.choice(_("Safety level"), choices.LEVELS, field_name="safety_level", method="by_verdict")
    category = filtering.choice(_("Category"), choices.CATEGORIES, method="by_verdict")
    source = filtering.choice(_("Source"), [("unjudged", _("Not judged")), *choices.SOURCES], method="by_source")
    outcome = filtering.choice(_("Outcome"), OUTCOMES, method="by_outcome")
    hold_reason = filtering.choice(_("Held because"), HoldReason.choices)
    failed_check = filtering.choice(_("Failed check"), list(CHECK_LABELS.items()), method="by_check")
    rewrite = filtering.choice(_("Rewrite"), [("worked", _("Passed")), ("failed", _("Failed"))], method="by_rewrite")
    shadow = filtering.yes_or_no(_("Shadow mode"), method="by_shadow")
    order = filtering.choice(
        _("Order"),
        [("slowest", _("Most model time")), ("tokens", _("Most tokens"))],
        empty_label=_("Newest"),
        method="in_order",
    )

    def search(self, rows: Rows, name: str, text: str) -> Rows:
        return rows.filter(message__in=Message.objects.filter(text__icontains=text))

    def by_hour(self, rows: Rows, name: str, hour: str) -> Rows:
        """One hour of the first day: a column of the dashboard for a single day."""
        day: date | None = self.form.cleaned_data["since"]
        if day is None:
            return rows
        start, end = filtering.moment(day, int(hour)), filtering.moment(day, int(hour) + 1)
        return rows.filter(created_at__gte=start, created_at__lt=end)

    def by_verdict(self, rows: Rows, column: str, value: str) -> Rows:
        return rows.filter(judged_as(column, value))

    def by_source(self, rows: Rows, name: str, source: str) -> Rows:
        return rows.filter(safety_source__in=UNJUDGED_SOURCES if source == "unjudged" else [source])

    def by_outcome(self, rows: Rows, name: str, outcome: str) -> Rows:
        return rows.filter(Q(outcome=outcome) | Q(shadow_outcome=outcome))

    def by_check(self, rows: Rows, name: str, check_id: str) -> Rows:
        return rows.filter(failed(check_id))

    def by_rewrite(self, rows: Rows, name: str, result: str) -> Rows:
        worked = Q(fallback_reason__in=REWRITE_WORKED)
        return rows.filter(worked if result == "worked" else ~worked, rewrite_count__gt=0)

    def by_shadow(self, rows: Rows, name: str, shadow: bool) -> Rows:
        return rows.exclude(shadow_outcome="") if shadow else rows.filter(shadow_outcome="")

    def in_order(self, rows: Rows, name: str, order: str) -> Rows:
        cost = F("model_milliseconds") if order == "slowest" else F("input_tokens") + F("output_tokens")
        return rows.filter(model_calls__gt=0).order_by(cost.desc(), "-pk")


def outcome_of(turn: Turn) -> Cell:
    outcome = Outcome(turn.shadow_outcome or turn.outcome)
    label = gettext("%s (shadow)") % outcome.label if turn.shadow_outcome else outcome.label
    return Cell(label, kind="badge", tone=OUTCOME_TONES.get(outcome, ""))


def _load(keys: Sequence[int], chosen: Any) -> Mapping[int, Turn]:
    return Turn.objects.select_related("message").defer("request", "trace").in_bulk(keys)


def _message(request: HttpRequest, turn: Turn) -> Cell:
    return cells.words(turn.message.text, cells.conversation_url(turn.conversation_id, turn.message_id))


TURNS = Listing(
    name="turns",
    title=_("Turns"),
    empty_text=_("Each customer message is listed here, with what became of it. Give your bot an API key to begin."),
    rows=lambda: Turn.objects.filter(is_playground=False).order_by("-created_at", "-pk"),
    filters=TurnFilters,
    load=_load,
    columns=[
        (_("Message"), _message),
        (_("Safety level"), lambda request, turn: cells.level(turn.safety_level, turn.safety_source)),
        (_("Category"), lambda request, turn: cells.category(turn.category, turn.safety_source)),
        (_("Outcome"), lambda request, turn: outcome_of(turn)),
        (_("Held because"), lambda request, turn: Cell(turn.get_hold_reason_display())),
        (_("Agent"), lambda request, turn: cells.agent(request, turn.agent_id)),
        (_("Model ms"), lambda request, turn: Cell(turn.model_milliseconds, kind="figure")),
        (_("Tokens"), lambda request, turn: Cell(turn.input_tokens + turn.output_tokens, kind="figure")),
        (_("Time and trace"), lambda request, turn: cells.when(turn.created_at, reverse("turn_trace", args=[turn.pk]))),
    ],
)
