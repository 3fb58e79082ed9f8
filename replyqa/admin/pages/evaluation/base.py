"""A table whose rows are made by a service and shown on a page of their own."""

from typing import Any

from django.http import HttpRequest

from replyqa.admin.access import ADMINISTRATORS, OBSERVERS, has_role
from replyqa.admin.base import ScopedAdmin


class RecordAdmin(ScopedAdmin):
    view_roles = OBSERVERS
    fields = ["created_at"]  # The row's page draws no form.
    actions = None
    list_select_related = ["agent"]
    ordering = ["-pk"]

    def page_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """For `change_form_template`."""
        raise NotImplementedError

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        row = context["original"]
        context |= {"may_act": has_role(request, ADMINISTRATORS), **self.page_context(request, row)}
        return super().render_change_form(request, context, *args, **kwargs)
