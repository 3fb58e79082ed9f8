"""Reviewers' corrections, each one click from being a regression case."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import DECIDERS, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.panels import Subject
from replyqa.core.errors import ServiceError
from replyqa.evaluation import regressions
from replyqa.evaluation.models import Case
from replyqa.review.models import Draft
from safety.models import Precedent

ROWS_A_PAGE = 25


@page(DECIDERS)
def show(request: HttpRequest) -> HttpResponse:
    of_verdicts = request.GET.get("of") == "verdicts"
    rows: Any
    if of_verdicts:
        rows = scoped(request, Precedent.objects.filter(is_current=True), "agent_key").select_related("assessment")
    else:
        rows = scoped(request, Draft.objects.filter(regressions.CORRECTED).exclude(text="")).select_related("message")
    shown = Paginator(rows.order_by("-pk"), ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "of_verdicts": of_verdicts,
        "page": shown,
        "rows": list(zip(shown, _offers(request, shown), strict=True)),
    }
    return render_page(request, "evaluation/corrections.html", {"title": _("Regression cases"), **context})


def draft_panel(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    draft = subject.draft
    is_corrected = draft and draft.text and (draft.edited or draft.overridden or draft.status == Draft.Status.REJECTED)
    return {"offer": _offers(request, [draft])[0]} if draft and is_corrected else None


def verdict_panel(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    assessment = subject.message and subject.message.assessment_id
    precedent = Precedent.objects.filter(assessment=assessment, is_current=True).first() if assessment else None
    return {"offer": verdict_offer(request, precedent)} if precedent else None


def verdict_offer(request: HttpRequest, precedent: Precedent) -> dict[str, Any]:
    """For evaluation/parts/keep.html. It has its own label, as a draft's button may be on the same screen."""
    return _offers(request, [precedent])[0] | {"label": _("Make this verdict a regression case")}


def _offers(request: HttpRequest, corrections: Iterable[Draft | Precedent]) -> list[dict[str, Any]]:
    """For each: where to post to make its case, and the data set that has it already."""
    keyed = [
        (regressions.draft_case_id(one), reverse("regression_from_draft", args=[one.pk]))
        if isinstance(one, Draft)
        else (regressions.precedent_case_id(one), reverse("regression_from_precedent", args=[one.pk]))
        for one in corrections
    ]
    made = Case.objects.filter(key__in=[key for key, _url in keyed]).exclude(contact=None)
    kept = dict(scoped(request, made, "data_set__agent").values_list("key", "data_set__name"))
    return [{"url": url, "kept_in": kept.get(key)} for key, url in keyed]


@page(DECIDERS)
@require_POST
def from_draft(request: HttpRequest, pk: int) -> HttpResponse:
    draft = get_object_or_404(scoped(request, Draft.objects.all()), pk=pk)
    return _make(request, partial(regressions.regression_from_draft, draft=draft))


@page(DECIDERS)
@require_POST
def from_precedent(request: HttpRequest, pk: int) -> HttpResponse:
    precedent = get_object_or_404(scoped(request, Precedent.objects.all(), "agent_key"), pk=pk)
    return _make(request, partial(regressions.regression_from_precedent, precedent=precedent))


def _make(request: HttpRequest, service: Callable[..., Case]) -> HttpResponse:
    try:
        case = service(actor=user_of(request).actor)
    except ServiceError as refusal:
        messages.error(request, refusal.message)
    else:
        messages.success(request, gettext("It is kept in “%s”, with identifiers masked.") % case.data_set.name)
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "corrections")
