from typing import Any
from urllib.parse import urlsplit

from django.contrib import admin, messages
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, user_of
from replyqa.admin.base import ScopedAdmin
from replyqa.admin.pages.tools.forms import ToolForm
from replyqa.configuration.services import agent_version_record
from replyqa.net.guard import is_plainly_refused
from replyqa.tools.headers import headers_of
from replyqa.tools.models import Tool, ToolCall


@admin.register(Tool)
class ToolAdmin(ScopedAdmin):
    view_roles = ADMINISTRATORS
    form = ToolForm
    list_display = ["name", "agent", "kind", "host", "state", "recent_calls"]
    list_filter = ["agent", "enabled"]
    list_select_related = ["agent"]
    search_fields = ["name", "description"]
    actions = None
    empty_text = _(
        "A tool is an HTTP request that the agent's model may make, to look up an order or to refund one. "
        "Its result is evidence for the reply."
    )

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        headers = ["headers", "remove_headers"] if obj and obj.sealed_headers else ["headers"]
        return [
            (None, {"fields": ["agent", "name", "description", "parameters", "enabled"]}),
            (_("Request"), {"fields": ["method", "url", *headers, "timeout"]}),
            (_("What it changes"), {"fields": ["action", "needs_approval", "repeatable"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["agent"] if obj else []

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save()
        agent_version_record(agent=obj.agent, actor=user_of(request).actor)
        if is_plainly_refused(urlsplit(obj.url).hostname or ""):
            messages.warning(request, ToolCall.Reason.BLOCKED.label)

    def delete_model(self, request: HttpRequest, obj: Tool) -> None:
        obj.delete()
        agent_version_record(agent=obj.agent, actor=user_of(request).actor)

    @admin.display(description=_("type"), ordering="action")
    def kind(self, tool: Tool) -> str:
        return tool.get_action_display() if tool.action else gettext("Look-up")

    @admin.display(description=_("host"))
    def host(self, tool: Tool) -> str:
        return urlsplit(tool.url).netloc

    @admin.display(description=_("status"))
    def state(self, tool: Tool) -> str:
        if not tool.enabled:
            tone, words = "", gettext("Off")
        elif headers_of(tool) is None:
            tone, words = "bad", gettext("Enter its headers again")
        else:
            tone, words = ("info", gettext("Needs approval")) if tool.needs_approval else ("good", gettext("On"))
        return format_html('<span class="rq-badge {}">{}</span>', tone, words)

    @admin.display(description="")
    def recent_calls(self, tool: Tool) -> str:
        url = reverse("admin:tools_toolcall_changelist", query={"agent__id__exact": tool.agent_id, "name": tool.name})
        return format_html('<a class="rq-link" href="{}">{}</a>', url, gettext("Calls"))
