import json
from typing import Any

from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from replyqa.admin.base import ReadOnlyAdmin
from replyqa.tools.models import ToolCall

Status = ToolCall.Status
TONES: dict[str, str] = {
    Status.OK: "good",
    Status.ERROR: "bad",
    Status.UNKNOWN: "bad",
    Status.WAITING: "warn",
    Status.APPROVED: "info",
    Status.RUNNING: "info",
}


@admin.register(ToolCall)
class ToolCallAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "name", "agent", "customer", "state", "why", "milliseconds"]
    list_filter = ["agent", "status", "action", "created_at"]
    list_select_related = ["agent", "contact"]
    search_fields = ["name", "=uid", "=contact__external_id"]
    search_help_text = _("Search by tool, call id or contact id")
    ordering = ["-pk"]
    empty_text = _("Each call that a model makes to one of its agent's tools is listed here, with its result.")

    def get_fields(self, request: Any, obj: Any = None) -> Any:
        asked = ["name", "agent_name", "customer", "created_at", "uid", "given"]
        decided = ["decided_by", "decided_at", "decision_note"] if obj and obj.decided_at else []
        return [*asked, "state", "why", "http_status", "milliseconds", "answer", *decided]

    @admin.display(description=_("agent"))
    def agent_name(self, call: ToolCall) -> str:
        return call.agent.name

    @admin.display(description=_("conversation"))
    def customer(self, call: ToolCall) -> str:
        url = reverse("desk_conversation", args=[call.conversation_id], query={"message": call.message_id})
        return format_html('<a class="rq-link" href="{}">{}</a>', url, call.contact)

    @admin.display(description=_("status"), ordering="status")
    def state(self, call: ToolCall) -> str:
        return format_html('<span class="rq-badge {}">{}</span>', TONES.get(call.status, ""), call.get_status_display())

    @admin.display(description=_("reason"))
    def why(self, call: ToolCall) -> str:
        return call.get_reason_display() or "-"

    @admin.display(description=_("arguments"))
    def given(self, call: ToolCall) -> str:
        return _code(call.arguments)

    @admin.display(description=_("result"))
    def answer(self, call: ToolCall) -> str:
        return "-" if call.result is None else _code(call.result)


def spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def _code(value: Any) -> str:
    return format_html('<code class="rq-code">{}</code>', spelt(value))
