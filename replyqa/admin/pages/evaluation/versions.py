"""An agent's versions: what each changed, and going back to one."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import ADMINISTRATORS, NOBODY, page, user_of
from replyqa.admin.pages.desk.inputs import number_in
from replyqa.admin.pages.evaluation.base import RecordAdmin
from replyqa.admin.scoping import visible
from replyqa.agents.models import Agent, AgentVersion
from replyqa.configuration.documents import agent_document
from replyqa.configuration.services import agent_version_restore
from replyqa.core.errors import Conflict, ServiceError
from replyqa.evaluation.versions import differences

DETAIL = "admin:agents_agentversion_change"


@admin.register(AgentVersion)
class AgentVersionAdmin(RecordAdmin):
    change_roles = NOBODY
    list_display = ["title", "changed", "created_by", "created_at"]
    list_filter = ["agent"]
    change_form_template = "evaluation/version.html"
    empty_text = _("Every change to an agent's settings is kept here as a version, which can be restored.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[AgentVersion]:
        before = AgentVersion.objects.filter(agent=OuterRef("agent"), number=OuterRef("number") - 1)
        versions: QuerySet[AgentVersion] = super().get_queryset(request)
        return versions.annotate(before=Subquery(before.values("document")))

    def page_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        now = agent_document(row.agent)
        return {
            "version": row,
            "turns": row.agent.turns.filter(agent_version=row.number, is_playground=False).count(),
            "changes": differences(row.before or {}, row.document),
            # A setting that the version doesn't name is newer than it, and a restore leaves it as it is.
            "restoring": differences(now, now | row.document),
        }

    @admin.display(description=_("version"), ordering="number")
    def title(self, version: AgentVersion) -> str:
        if version.number != version.agent.version:
            return str(version)
        return format_html('{} <span class="rq-badge good">{}</span>', version, gettext("In use"))

    @admin.display(description=_("What changed"))
    def changed(self, version: Any) -> str:
        if version.before is None:
            return gettext("The first version")
        return ", ".join(difference.setting for difference in differences(version.before, version.document))


@page(ADMINISTRATORS)
@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(visible(request, AgentVersion), pk=pk)
    try:
        with transaction.atomic():
            present = Agent.objects.select_for_update(no_key=True).get(pk=version.agent_id).version
            if present != number_in(request.POST, "seen_version"):
                raise Conflict("stale", gettext("The agent was changed meanwhile. Look at the differences again."))
            agent = agent_version_restore(version=version, actor=user_of(request).actor)
    except ServiceError as refusal:
        messages.error(request, ": ".join(filter(None, [refusal.field, refusal.message])))
        return redirect(DETAIL, pk)
    messages.success(request, gettext("The settings of version %d are in use again.") % version.number)
    return redirect(DETAIL, agent.versions.get(number=agent.version).pk)
