"""Data sets: import, look through, mask, freeze and export."""

import json
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.http import content_disposition_header
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold import widgets

from replyqa.admin.access import ADMINISTRATORS, OBSERVERS, page, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.desk.inputs import number_in
from replyqa.admin.pages.evaluation.base import RecordAdmin
from replyqa.admin.scoping import visible
from replyqa.agents.models import Agent
from replyqa.core.errors import ServiceError
from replyqa.evaluation import datasets
from replyqa.evaluation.cases import PROBLEMS_SHOWN, cases_read, cases_written, content_hash, identifiers_in
from replyqa.evaluation.models import Case, DataSet, Run
from replyqa.evaluation.shapes import is_fixture
from replyqa.evaluation.shipped import shipped_sets

CASES_A_PAGE = 50
LARGEST_MEGABYTES = 20
DETAIL = "admin:evaluation_dataset_change"
FIRST_RUN = {"gate": Run.Kind.GATE, "safety": Run.Kind.SAFETY, "scenarios": Run.Kind.DRAFT, "replies": Run.Kind.SCORE}


class ImportForm(forms.Form):
    agent: "forms.ModelChoiceField[Agent]" = forms.ModelChoiceField(
        None, label=_("Agent"), empty_label=None, widget=widgets.UnfoldAdminSelectWidget
    )
    file = forms.FileField(
        label=_("File"),
        help_text=_("JSON Lines in UTF-8: gate cases, safety cases, scenarios, or replies to scenarios."),
        widget=forms.FileInput({"class": "rq-input"}),
    )
    name = forms.CharField(
        label=_("Name"),
        required=False,
        help_text=_("Leave empty to use the file's."),
        widget=widgets.UnfoldAdminTextInputWidget,
    )

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > LARGEST_MEGABYTES * 2**20:
            problem = gettext("Import a file of more than %d MB with `replyqa eval import`.")
            raise forms.ValidationError(problem % LARGEST_MEGABYTES)
        return self.cleaned_data["file"]


@admin.register(DataSet)
class DataSetAdmin(RecordAdmin):
    list_display = ["name", "agent", "kind", "size", "state", "created_by", "created_at"]
    list_filter = ["agent", "kind"]
    search_fields = ["name"]
    change_form_template = "evaluation/data_set.html"
    empty_text = _("Import your own cases and scenarios, or start from those that come with ReplyQA.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[DataSet]:
        data_sets: QuerySet[DataSet] = super().get_queryset(request)
        return data_sets.annotate(size=Count("cases"))

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form, problems = ImportForm(request.POST or None, request.FILES or None), ""
        agents = form.fields["agent"].queryset = visible(request, Agent).order_by("name")  # type: ignore[attr-defined]
        if form.is_valid():
            given = form.cleaned_data
            try:
                made = datasets.data_set_create(
                    agent=given["agent"],
                    name=given["name"] or datasets.name_of(given["file"].name),
                    cases=cases_read(given["file"].file),
                    actor=user_of(request).actor,
                )
            except ServiceError as refusal:
                if refusal.field == "name":
                    form.add_error("name", refusal.message)
                else:
                    problems = refusal.message
            else:
                return redirect(DETAIL, made.pk)
        context = {"form": form, "problems": problems, "agents": agents, "shipped": shipped_sets()}
        return render_page(request, "evaluation/import.html", {"title": _("Import a data set"), **context})

    def page_context(self, request: HttpRequest, row: DataSet) -> dict[str, Any]:
        lines, wanted = datasets.lines_of(row), request.GET.get("case", "").replace("\x00", "")
        cases = Paginator(row.cases.filter(key=wanted) if wanted else row.cases.all(), CASES_A_PAGE)
        shown = cases.get_page(request.GET.get("page"))
        sightings = [] if row.frozen_at else identifiers_in(lines)
        return {
            "data_set": row,
            "size": len(lines),
            "has_changed": bool(row.frozen_at) and content_hash(lines) != row.content_hash,
            "fixtures": sum(is_fixture(line) for line in lines),
            "by_model": sum("model" in (line.get("written_by"), line.get("labelled_by")) for line in lines),
            "sightings": sightings[:PROBLEMS_SHOWN],
            "sighting_count": len(sightings),
            "first_run": FIRST_RUN[row.kind],
            "wanted": wanted,
            "page": shown,
            "cases": [_outline(case) for case in shown],
        }

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every case and result."""
        runs = Run.objects.filter(Q(data_set=objs[0]) | Q(old=objs[0]) | Q(new=objs[0]))
        counts = {self.opts.verbose_name_plural: 1, Run._meta.verbose_name_plural: len(runs)}
        return [str(objs[0]), *map(str, runs)], counts, set(), []

    @admin.display(description=_("cases"), ordering="size")
    def size(self, data_set: Any) -> int:
        return int(data_set.size)

    @admin.display(description=_("status"), ordering="frozen_at")
    def state(self, data_set: DataSet) -> str:
        if not data_set.frozen_at:
            return format_html('<span class="rq-badge">{}</span>', gettext("Not frozen"))
        frozen = '<span class="rq-badge good">{}</span> <code class="rq-muted">{}</code>'
        return format_html(frozen, gettext("Frozen"), data_set.content_hash[:12])


def _outline(case: Case) -> dict[str, Any]:
    line = case.content
    last = line["messages"][-1].get("content") if line.get("messages") else line.get("input")
    return {
        "case": case,
        "said": last if isinstance(last, str) else "",
        "reply": line.get("reply", ""),
        "whole": json.dumps(line, ensure_ascii=False, indent=2),
    }


@page(ADMINISTRATORS)
@require_POST
def add_shipped(request: HttpRequest) -> HttpResponse:
    if agent := visible(request, Agent).filter(pk=number_in(request.POST, "agent")).first():
        datasets.shipped_add(agent=agent, actor=user_of(request).actor)
    return redirect("admin:evaluation_dataset_changelist")


@page(OBSERVERS)
def export(request: HttpRequest, pk: int) -> HttpResponse:
    data_set = get_object_or_404(visible(request, DataSet), pk=pk)
    headers = {"Content-Disposition": content_disposition_header(True, f"{data_set.name}.jsonl")}
    lines = cases_written(datasets.lines_of(data_set))
    return HttpResponse(lines, content_type="application/jsonl; charset=utf-8", headers=headers)


@page(ADMINISTRATORS)
@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    data_set, actor = get_object_or_404(visible(request, DataSet), pk=pk), user_of(request).actor
    try:
        if "freeze" in request.POST:
            datasets.data_set_freeze(data_set=data_set, actor=actor)
        elif "mask" in request.POST:
            datasets.data_set_mask(data_set=data_set, actor=actor)
        elif case := data_set.cases.filter(pk=number_in(request.POST, "remove")).first():
            datasets.case_remove(case=case, actor=actor)
    except ServiceError as refusal:
        messages.error(request, refusal.message)
    return redirect(DETAIL, pk)
