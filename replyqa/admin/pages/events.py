"""The audit trail. Nobody can edit it, here or anywhere."""

from collections.abc import Mapping
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from audit.events import ACTIONS
from audit.models import Event
from replyqa.admin.access import OBSERVERS, agent_ids, user_of
from replyqa.admin.base import ReadOnlyAdmin
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.navigation import Link
from replyqa.admin.pages.users import ROLES
from replyqa.agents.models import Agent

SYSTEM_ACTORS = {
    "system": pgettext_lazy("who did it", "System"),
    "command line": _("Command line"),
    "sample data": _("Sample data"),
}
DETAILS = {
    "agents": _("agents"),
    "as_example": _("Shown to the analysis"),
    "case": _("case"),
    "cases": _("cases"),
    "contact": _("contact"),
    "content_hash": _("content hash"),
    "conversation": _("conversation"),
    "draft": _("draft"),
    "entries": _("entries"),
    "failed_checks": _("Failed checks"),
    "fields": _("What changed"),
    "kind": _("kind"),
    "note": _("note"),
    "precedent": _("precedent"),
    "reason": _("reason"),
    "restored": _("restored version"),
    "result": _("result"),
    "revision": _("revision"),
    "role": _("role"),
    "status": _("status"),
    "tool": _("tool"),
    "version": _("version"),
    "was": _("Was"),
}


class ActionFilter(admin.SimpleListFilter):
    title = _("action")
    parameter_name = "action"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(code, ACTIONS[code].label) for code in sorted(ACTIONS)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Event]) -> QuerySet[Event]:
        return queryset.filter(action=self.value()) if self.value() else queryset


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    view_roles = OBSERVERS
    list_display = fields = ("created_at", "by", "done", "target", "agent", "particulars")
    list_filter = ["agent_key", "created_at", ActionFilter]
    search_fields = ["actor_name"]
    search_help_text = _("Search by who did it")
    ordering = ["-pk"]
    empty_text = _("Every decision and every change of settings is listed here as soon as it is made.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Event]:
        """Events that belong to no agent, such as those on users, are for their own author and for superusers."""
        name = Agent.objects.filter(pk=OuterRef("agent_key")).values("name")
        events, user = Event.objects.annotate(agent_name=Subquery(name)), user_of(request)
        own = Q(agent_key=None, actor_kind="user", actor_key=user.pk)
        return events if user.is_superuser else events.filter(Q(agent_key__in=agent_ids(request)) | own)

    @admin.display(description=_("by"))
    def by(self, event: Event) -> str:
        if event.actor_kind == "system":
            return str(SYSTEM_ACTORS.get(event.actor_name, event.actor_name))
        kind = _("API key")
        return f"{event.actor_name} ({kind})" if event.actor_kind == "key" else event.actor_name

    @admin.display(description=_("action"))
    def done(self, event: Event) -> str:
        return str(ACTIONS[event.action].label) if event.action in ACTIONS else event.action

    @admin.display(description=_("object"))
    def target(self, event: Event) -> str:
        table = _table_of(event)
        return f"{capfirst(table.verbose_name) if table else event.target_type} #{event.target_key}"

    @admin.display(description=_("agent"))
    def agent(self, event: Any) -> str | None:
        return event.agent_name or (event.agent_key and f"#{event.agent_key}")

    @admin.display(description=_("details"))
    def particulars(self, event: Event) -> str:
        given = ((name, value) for name, value in event.details.items() if value not in (None, "", []))
        return "; ".join(f"{capfirst(DETAILS.get(name, name))}: {_worded(event, name, value)}" for name, value in given)


def _table_of(event: Event) -> Any:
    try:
        return apps.get_model(event.target_type)._meta
    except LookupError:  # Events outlive tables.
        return None


def _worded(event: Event, detail: str, value: Any) -> str:
    """A code that has no name, or has lost it, is shown as it is."""
    columns = {field.name: field for field in getattr(_table_of(event), "fields", ())}
    column = columns.get("status" if detail == "was" else detail)
    names: Mapping[Any, Any] = {
        "fields": {name: field.verbose_name for name, field in columns.items()},
        "failed_checks": CHECK_LABELS,
        "as_example": {0: _("No"), 1: _("Yes")},
        "role": {role: name for role, (name, _about) in ROLES.items()},
    }.get(detail, {}) | dict(column.flatchoices if column else ())
    return ", ".join(str(names.get(code, code)) for code in (value if isinstance(value, list) else [value]))


NAVIGATION = [Link("access", 30, _("Audit events"), "history", "admin:audit_event_changelist", OBSERVERS)]
