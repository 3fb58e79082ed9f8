"""Choices in forms and list filters, limited to the user's agents as the rows themselves are."""

from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import agent_ids, scoped, user_of
from replyqa.agents.models import Agent

# The way from a table to its agent, by the first of these fields that the table has.
AGENT_PATHS = {"agent": "agent", "agent_key": "agent_key", "conversation": "conversation__agent"}


def visible(request: HttpRequest, model: type[Model]) -> QuerySet[Any]:
    """The rows of any table that this user may see. Of a table with no known way to an agent, none."""
    if admin.site.is_registered(model):
        return admin.site.get_model_admin(model).get_queryset(request)
    rows = model._default_manager.all()
    names = {field.name for field in model._meta.fields}
    path = "pk" if model is Agent else next((path for name, path in AGENT_PATHS.items() if name in names), None)
    if path is None:
        return rows if user_of(request).is_superuser else rows.none()
    return scoped(request, rows, path)


def agent_names(request: HttpRequest) -> dict[int, str]:
    """The user's agents by id, for tables that hold only an `agent_key`."""
    if "agent_names" not in vars(request):
        agents = Agent.objects.filter(pk__in=agent_ids(request)).order_by("name")
        vars(request)["agent_names"] = dict(agents.values_list("pk", "name"))
    return dict(vars(request)["agent_names"])


class ScopedRelatedFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[tuple[Any, Any]]:
        return [(row.pk, str(row)) for row in visible(request, field.related_model)]


class AgentKeyFilter(admin.SimpleListFilter):
    title = _("agent")
    parameter_name = "agent"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(str(pk), name) for pk, name in agent_names(request).items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if (value := self.value()) is None:
            return queryset
        return queryset.filter(agent_key=value) if value in dict(self.lookup_choices) else queryset.none()
