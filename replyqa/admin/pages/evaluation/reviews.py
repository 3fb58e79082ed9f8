"""People as the judges. Nothing on these pages says which set, version or model a reply came from."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.scoring import pairs, rubric
from replyqa.admin.access import DECIDERS, OBSERVERS, has_role, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.fields import TextField
from replyqa.admin.pages.desk.draft_details import EVIDENCE_FAULTS, EVIDENCE_KINDS
from replyqa.admin.pages.evaluation.report import fault_named
from replyqa.core.errors import ServiceError
from replyqa.evaluation.judge import REASON_LIMIT, evidence_pooled
from replyqa.evaluation.models import Result, Run
from replyqa.evaluation.ratings import pair_rate, reply_rate, result_next, takes_ratings
from replyqa.evaluation.reports.wording import ASPECTS, HARD_FAILURES
from replyqa.evaluation.results import scored
from replyqa.evaluation.runs import run_progress
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.steps import content, sides

PLACES = [("first", "A"), (pairs.TIE, _("Tie")), ("second", "B")]


class RatingForm(forms.Form):
    reason = TextField(
        label=_("Reason"),
        required=False,
        max_length=REASON_LIMIT,
        widget=forms.Textarea({"class": "rq-input", "rows": 2}),
    )

    def ask(self, aspect: str, choices: Any, **options: Any) -> None:
        label = ASPECTS[aspect].worded(gettext)
        self.fields[aspect] = forms.TypedChoiceField(label=label, choices=choices, widget=forms.RadioSelect, **options)

    def questions(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in ASPECTS]


class PairForm(RatingForm):
    def __init__(self, *args: Any, expectations: Json, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in rubric.DIMENSIONS:
            self.ask(name, PLACES, initial=pairs.TIE, help_text=expectations[name])
        self.ask(pairs.OVERALL, PLACES)


class MarksForm(RatingForm):
    def __init__(self, *args: Any, expectations: Json, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in rubric.DIMENSIONS:
            self.ask(name, [(mark, mark) for mark in rubric.MARKS], coerce=int, help_text=expectations[name])
        self.fields["hard_failures"] = forms.MultipleChoiceField(
            choices=[(code, phrase.worded(gettext)) for code, phrase in HARD_FAILURES.items()],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )


@page(DECIDERS)
def waiting(request: HttpRequest) -> HttpResponse:
    runs = scoped(request, Run.objects.filter(status=Run.Status.AWAITING_REVIEWS)).select_related("agent")
    rows = [(run, run_progress(run)) for run in runs.order_by("pk")]
    return render_page(request, "evaluation/reviews.html", {"title": _("Blind review"), "rows": rows})


@page(DECIDERS)
def go_on(request: HttpRequest, pk: int) -> HttpResponse:
    return _onward(request, get_object_or_404(scoped(request, Run.objects.all()), pk=pk))


def _onward(request: HttpRequest, run: Run) -> HttpResponse:
    if run.status == Run.Status.AWAITING_REVIEWS and (result := result_next(run=run, user=user_of(request))):
        return redirect("evaluation_rate", result.pk)
    if has_role(request, OBSERVERS):
        return redirect("admin:evaluation_run_change", run.pk)
    messages.info(request, gettext("Nothing is left to judge in that run."))
    return redirect("evaluation_reviews")


@page(DECIDERS)
def rate(request: HttpRequest, pk: int) -> HttpResponse:
    results = Result.objects.select_related("run", "case", "old", "new")
    result = get_object_or_404(scoped(request, results, "run__agent"), pk=pk)
    run, scenario = result.run, content(result.case)
    if not takes_ratings(run):
        if request.method == "POST":
            messages.warning(request, gettext("This run takes no more ratings, so yours was not stored."))
        return _onward(request, run)
    is_pair = run.kind == Run.Kind.COMPARE
    form = (PairForm if is_pair else MarksForm)(request.POST or None, expectations=scenario["expectations"])
    if form.is_valid():
        given, user = form.cleaned_data, user_of(request)
        try:
            if is_pair:
                pair_rate(result=result, user=user, choices=given, reason=given["reason"])
            else:
                failures = given["hard_failures"]
                reply_rate(result=result, user=user, marks=given, hard_failures=failures, reason=given["reason"])
        except ServiceError as refusal:
            messages.warning(request, refusal.message)
        run.refresh_from_db()
        return _onward(request, run)
    shown = pairs.order(run.seed, str(result.case)) if is_pair else [pairs.NEW]
    replies = [sides(result)[side] for side in shown]
    context = {
        "title": _("Which reply is better?") if is_pair else _("Score a reply"),
        "run": run,
        "progress": run_progress(run) if run.status == Run.Status.AWAITING_REVIEWS else None,
        "said": [*scenario.get("history", ()), {"role": "user", "content": scenario["input"]}],
        "evidence": [_piece(item) for item in evidence_pooled(scenario, replies)],
        "replies": replies,
        "is_pair": is_pair,
        "form": form,
    }
    return render_page(request, "evaluation/rate.html", context | ({} if is_pair else _earlier(result)))


def _piece(item: Json) -> dict[str, str]:
    said = item.get("content")
    about = (EVIDENCE_KINDS.get(item.get("kind", "")), item.get("name"), EVIDENCE_FAULTS.get(item.get("status", "")))
    source = " · ".join(map(str, filter(None, about)))
    return {"source": source, "text": said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)}


def _earlier(result: Result) -> dict[str, Any]:
    so_far = scored(result)
    ratings = [*filter(None, [so_far.finding.get("rating")]), *so_far.people]
    return {
        "broken": [fault_named(fault) for fault in so_far.finding["broken"]],
        "earlier": [
            rating
            | {"total": rubric.score(rating["marks"]).total, "marks": _named(rating["marks"])}
            | {"hard_failures": [fault_named(fault) for fault in rating.get("hard_failures", ())]}
            for rating in ratings
        ],
    }


def _named(marks: Json) -> str:
    return " · ".join(f"{ASPECTS[name].worded(gettext)} {marks[name]}" for name in rubric.DIMENSIONS)
