"""The lists of safety verdicts, and of reviewers' corrections to them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Prefetch, Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin import filtering
from replyqa.admin.pages.analysis import cells
from replyqa.admin.pages.analysis.cells import Cell
from replyqa.admin.pages.analysis.listing import Filters, Listing, Rows
from replyqa.admin.searching import containing
from replyqa.conversations.selectors import playground_keys
from safety import choices
from safety.models import Assessment, Precedent
from safety.verdict import JUDGED_SOURCES


class JudgementFilters(Filters):
    level = filtering.choice(_("Safety level"), choices.LEVELS, field_name="safety_level", method="by_verdict")
    category = filtering.choice(_("Category"), choices.CATEGORIES, method="by_verdict")
    action = filtering.choice(_("Action"), choices.ACTIONS, field_name="boundary_action")

    def by_verdict(self, rows: Rows, column: str, value: str) -> Rows:
        return rows.filter(**{column: value})


class AssessmentFilters(JudgementFilters):
    searched = ("text",)

    source = filtering.choice(_("Source"), choices.SOURCES)
    disagreed = filtering.yes_or_no(_("Voters disagreed"))
    corrected = filtering.yes_or_no(_("Corrected"), method="by_correction")

    def search(self, rows: Rows, name: str, text: str) -> Rows:
        return rows.filter(pk__in=Assessment.objects.filter(text__icontains=text))

    def by_verdict(self, rows: Rows, column: str, value: str) -> Rows:
        return super().by_verdict(rows, column, value).filter(source__in=sorted(JUDGED_SOURCES))

    def by_correction(self, rows: Rows, name: str, corrected: bool) -> Rows:
        has_one = Q(pk__in=Precedent.objects.values("assessment"))
        return rows.filter(has_one if corrected else ~has_one)


class PrecedentFilters(JudgementFilters):
    searched = ("assessment__text", "example_text", "note")

    example = filtering.yes_or_no(_("Shown to the analysis"), method="by_example")

    def search(self, rows: Rows, name: str, text: str) -> Rows:
        return rows.filter(containing(text, self.searched))

    def by_example(self, rows: Rows, name: str, shown: bool) -> Rows:
        return rows.exclude(example_text="") if shown else rows.filter(example_text="")


def _load(keys: Sequence[int], chosen: Any) -> Mapping[int, Assessment]:
    current = Prefetch("precedents", Precedent.objects.filter(is_current=True))
    return Assessment.objects.prefetch_related(current).in_bulk(keys)


def _message(request: HttpRequest, assessment: Assessment) -> Cell:
    return cells.words(assessment.text, reverse("assessment", args=[assessment.pk]))


def _votes(request: HttpRequest, assessment: Assessment) -> Cell:
    if not assessment.votes:
        return Cell()
    label, tone = (gettext("Disagreed"), "warn") if assessment.disagreed else (gettext("Agreed"), "")
    return Cell(label, kind="badge", tone=tone)


def _correction(request: HttpRequest, assessment: Assessment) -> Cell:
    return next((cells.level(precedent.safety_level) for precedent in assessment.precedents.all()), Cell())


ASSESSMENTS = Listing(
    name="assessments",
    title=_("Safety assessments"),
    empty_text=_("Each customer message gets a safety verdict, which is listed here."),
    rows=lambda: Assessment.objects.exclude(conversation_key__in=playground_keys()).order_by("-created_at", "-pk"),
    agent_path="agent_key",
    filters=AssessmentFilters,
    load=_load,
    columns=[
        (_("Message"), _message),
        (_("Safety level"), lambda request, one: cells.level(one.safety_level, one.source)),
        (_("Category"), lambda request, one: cells.category(one.category, one.source)),
        (_("Action"), lambda request, one: cells.action(one.boundary_action)),
        (_("Votes"), _votes),
        (_("Corrected to"), _correction),
        (_("Agent"), lambda request, one: cells.agent(request, one.agent_key)),
        (_("Time"), lambda request, one: cells.when(one.created_at)),
    ],
)
PRECEDENTS = Listing(
    name="precedents",
    title=_("Precedents"),
    empty_text=_("None so far. Where a safety verdict is wrong, a reviewer can correct it from the review screen."),
    rows=lambda: Precedent.objects.filter(is_current=True).order_by("-created_at", "-pk"),
    agent_path="agent_key",
    filters=PrecedentFilters,
    load=lambda keys, chosen: Precedent.objects.select_related("assessment").in_bulk(keys),
    columns=[
        (_("Message"), lambda request, one: _message(request, one.assessment)),
        (_("Was"), lambda request, one: cells.level(one.assessment.safety_level, one.assessment.source)),
        (_("Corrected to"), lambda request, one: cells.level(one.safety_level)),
        (_("Category"), lambda request, one: Cell(one.get_category_display())),
        (_("Example for the analysis"), lambda request, one: cells.words(one.example_text)),
        (_("Reviewer"), lambda request, one: Cell(one.reviewer_name)),
        (_("Agent"), lambda request, one: cells.agent(request, one.agent_key)),
        (_("Time"), lambda request, one: cells.when(one.created_at)),
    ],
)
