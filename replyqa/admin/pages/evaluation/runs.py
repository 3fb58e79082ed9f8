"""Runs: their progress and their reports."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import ADMINISTRATORS, DECIDERS, OBSERVERS, has_role, page, user_of
from replyqa.admin.pages.evaluation.base import RecordAdmin
from replyqa.admin.pages.evaluation.report import report_drawn
from replyqa.admin.scoping import visible
from replyqa.core.errors import ServiceError
from replyqa.evaluation.models import Run
from replyqa.evaluation.results import run_about, run_report
from replyqa.evaluation.runs import INPUTS, JUDGED_KINDS, run_progress, run_resume, run_stop
from replyqa.evaluation.versions import differences

TONES: dict[str, str] = {Run.Status.DONE: "good", Run.Status.RUNNING: "info", Run.Status.STOPPED: "bad"}


@admin.register(Run)
class RunAdmin(RecordAdmin):
    list_display = ["title", "agent", "agent_version", "inputs", "state", "created_by", "created_at"]
    list_filter = ["agent", "kind", "status"]
    list_select_related = ["agent", "data_set", "old", "new"]
    change_form_template = "evaluation/run.html"
    empty_text = _("Before you change an agent, replay its past turns or compare its replies to see what would happen.")

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return redirect("evaluation_start", Run.Kind.REPLAY)

    def page_context(self, request: HttpRequest, row: Run) -> dict[str, Any]:
        report, began_from = run_report(row), row.agent.versions.filter(number=row.agent_version).first()
        sets = [(Run._meta.get_field(name), getattr(row, name)) for name in INPUTS[row.kind] if getattr(row, name)]
        may_rate = has_role(request, DECIDERS)
        return {
            "run": row,
            "badge": self.state(row),
            "progress": run_progress(row),
            "sets": [(one, row.content_hashes.get(one.name, "")[:12], field.name) for field, one in sets],
            "is_judged": row.kind in JUDGED_KINDS,
            "began_from": began_from,
            "differences": differences(began_from.document, row.settings) if began_from else [],
            "has_gaps": report is not None and row.results.filter(finding__has_key="error").exists(),
            "may_rate": may_rate,
            "report": report and report_drawn(row, report, may_rate=may_rate),
        }

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every result."""
        return [str(objs[0])], {self.opts.verbose_name_plural: 1}, set(), []

    @admin.display(description=_("evaluation run"), ordering="pk")
    def title(self, run: Run) -> str:
        return str(run)

    @admin.display(description=_("data sets"))
    def inputs(self, run: Run) -> str:
        return ", ".join(one.name for one in (run.data_set, run.old, run.new) if one)

    @admin.display(description=_("status"), ordering="status")
    def state(self, run: Run) -> str:
        return format_html(
            '<span class="rq-badge {}">{}</span>', TONES.get(run.status, "warn"), run.get_status_display()
        )


@page(OBSERVERS)
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(visible(request, Run), pk=pk)
    done = run_progress(run)
    return JsonResponse({"status": run.status, "done": done.count, "total": done.total})


@page(OBSERVERS)
def export(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(visible(request, Run), pk=pk)
    report = run_report(run)
    return JsonResponse(
        run_about(run) | (report.as_dict() if report else {}),
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": content_disposition_header(True, f"run-{run.pk}.json")},
    )


@page(ADMINISTRATORS)
@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    run, actor = get_object_or_404(visible(request, Run), pk=pk), user_of(request).actor
    try:
        if "stop" in request.POST:
            run_stop(run=run, actor=actor)
        elif "resume" in request.POST:
            run_resume(run=run, actor=actor)
    except ServiceError as refusal:
        messages.error(request, refusal.message)
    return redirect("admin:evaluation_run_change", pk)
