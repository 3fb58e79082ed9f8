"""The audit trail. Nobody can edit it, here or anywhere."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from audit.events import ACTIONS
from audit.models import Event
from replyqa.admin.access import OBSERVERS, agent_ids, user_of
from replyqa.admin.base import ReadOnlyAdmin
from replyqa.admin.navigation import Link
from replyqa.agents.models import Agent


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
        return f"{event.actor_name} ({_('API key')})" if event.actor_kind == "key" else event.actor_name

    @admin.display(description=_("action"))
    def done(self, event: Event) -> str:
        return str(ACTIONS[event.action].label) if event.action in ACTIONS else event.action

    @admin.display(description=_("object"))
    def target(self, event: Event) -> str:
        try:
            kind = capfirst(apps.get_model(event.target_type)._meta.verbose_name)
        except LookupError:  # Events outlive tables.
            kind = event.target_type
        return f"{kind} #{event.target_key}"

    @admin.display(description=_("agent"))
    def agent(self, event: Any) -> str | None:
        return event.agent_name or (event.agent_key and f"#{event.agent_key}")

    @admin.display(description=_("details"))
    def particulars(self, event: Event) -> str:
        return "; ".join(
            f"{name}: {', '.join(value) if isinstance(value, list) else value}"
            for name, value in event.details.items()
            if value not in (None, "", [])
        )


NAVIGATION = [Link("access", 30, _("Audit events"), "history", "admin:audit_event_changelist", OBSERVERS)]
