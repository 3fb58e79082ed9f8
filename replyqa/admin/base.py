"""The model admin that every table's pages start from."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from replyqa.admin.access import ADMINISTRATORS, EVERYONE, Role, has_role, scoped


class ScopedAdmin(ModelAdmin):
    """Limits rows to the user's agents and actions to the user's roles."""

    agent_path = "agent"
    view_roles: Collection[Role] = EVERYONE
    change_roles: Collection[Role] = ADMINISTRATORS
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return scoped(request, super().get_queryset(request), self.agent_path)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return has_role(request, self.view_roles)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.view_roles)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return has_role(request, self.change_roles)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.change_roles)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return has_role(request, self.change_roles)
