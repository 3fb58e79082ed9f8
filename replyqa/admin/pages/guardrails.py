"""Guardrails: one agent's, or every agent's."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from replyqa.admin.access import OBSERVERS, agent_ids, has_every_agent, user_of
from replyqa.admin.base import ScopedAdmin
from replyqa.admin.navigation import Link
from replyqa.admin.scoping import agent_names
from replyqa.agents.models import Agent
from replyqa.configuration.documents import GUARDRAILS_PER_AGENT
from replyqa.configuration.services import agent_version_record
from replyqa.core.errors import InvalidInput
from safety.models import Guardrail


@admin.register(Guardrail)
class GuardrailAdmin(ScopedAdmin):
    agent_path = "agent_key"
    list_display = ["rule", "agent", "is_active"]
    list_filter = ["agent_key", "is_active"]
    fields = ["text", "agent_key", "is_active"]
    search_fields = ["text"]
    empty_text = _(
        "A guardrail is a rule of your own for the safety analysis and for drafts, such as “Give no medical advice.” "
        "The built-in rules apply without one."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Guardrail]:
        name = Agent.objects.filter(pk=OuterRef("agent_key")).values("name")
        rules = Guardrail.objects.annotate(agent_name=Subquery(name))
        return (
            rules
            if user_of(request).is_superuser
            else rules.filter(Q(agent_key__in=agent_ids(request)) | Q(agent_key=None))
        )

    def has_change_permission(self, request: HttpRequest, obj: Guardrail | None = None) -> bool:
        is_global = obj is not None and obj.agent_key is None
        return super().has_change_permission(request) and (not is_global or has_every_agent(request))

    has_delete_permission = has_change_permission

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields if self.has_change_permission(request, obj) else ["text", "agent", "is_active"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "agent_key":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        may_be_global = has_every_agent(request)
        return forms.TypedChoiceField(
            label=capfirst(db_field.verbose_name),
            choices=[("", _("Every agent") if may_be_global else _("Select value")), *agent_names(request).items()],
            coerce=int,
            empty_value=None,
            required=not may_be_global,
            widget=UnfoldAdminSelectWidget,
        )

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save()
        if Guardrail.objects.filter(agent_key=obj.agent_key, is_active=True).count() > GUARDRAILS_PER_AGENT:
            raise InvalidInput(gettext("At most %d can be active at once.") % GUARDRAILS_PER_AGENT, field="is_active")
        self._versions_record(request, [obj.agent_key, form.initial.get("agent_key") if change else None])

    def delete_model(self, request: HttpRequest, obj: Guardrail) -> None:
        self.delete_queryset(request, Guardrail.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Guardrail]) -> None:
        agent_keys = list(queryset.values_list("agent_key", flat=True))
        queryset.delete()
        self._versions_record(request, agent_keys)

    def _versions_record(self, request: HttpRequest, agent_keys: Iterable[int | None]) -> None:
        for agent in Agent.objects.filter(pk__in=[key for key in agent_keys if key]).order_by("pk"):
            agent_version_record(agent=agent, actor=user_of(request).actor)

    @admin.display(description=_("rule"))
    def rule(self, guardrail: Guardrail) -> str:
        return guardrail.text

    @admin.display(description=_("agent"), ordering="agent_name")
    def agent(self, guardrail: Any) -> str:
        return guardrail.agent_name or gettext("Every agent")


NAVIGATION = [Link("set_up", 30, _("Guardrails"), "fence", "admin:safety_guardrail_changelist", OBSERVERS)]
