"""What agents remember: people can read it, correct it and delete it. Only a customer's words make it."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import DECIDERS, user_of
from replyqa.admin.base import ScopedAdmin
from replyqa.admin.customer_text import customer_text
from replyqa.admin.navigation import Link
from replyqa.admin.panels import Panel, Subject
from replyqa.conversations.models import Conversation
from replyqa.memory.models import Memory, Summary
from replyqa.memory.services import memory_correct, memory_delete, summary_clear


class RememberedAdmin(ScopedAdmin):
    change_roles = DECIDERS

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def record(self, *args: Any, **kwargs: Any) -> None:
        """The services record each change."""

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)


@admin.register(Memory)
class MemoryAdmin(RememberedAdmin):
    agent_path = "contact__agent"
    list_display = ["remembered", "kind", "contact", "agent", "words", "stated_at"]
    list_filter = ["kind", "contact__agent"]
    list_select_related = ["contact__agent"]
    list_before_template: Any = "memory/summaries_link.html"
    search_fields = ["text", "contact__external_id", "contact__name"]
    ordering = ["-pk"]
    readonly_fields = ["contact", "kind", "field", "words", "said_in", "only_in", "corrected_by", "stated_at"]
    empty_text = _("After each reply, the agent's model notes what the customer said, as far as the verdict allows.")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["text", *(name for name in self.readonly_fields if getattr(obj, name, True))]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        warning = _("Correcting or deleting a memory also clears this contact's summaries, which may repeat it.")
        return super().formfield_for_dbfield(db_field, request, help_text=warning, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        memory_correct(memory=obj, text=obj.text, actor=user_of(request).actor)

    def delete_model(self, request: HttpRequest, obj: Memory) -> None:
        memory_delete(memory=obj, actor=user_of(request).actor)

    @admin.display(description=_("memory"))
    def remembered(self, memory: Memory) -> str:
        return customer_text(f"{memory.field}: {memory.text}" if memory.field else memory.text, limit=80)

    @admin.display(description=_("agent"))
    def agent(self, memory: Memory) -> str:
        return memory.contact.agent.name

    @admin.display(description=_("the customer's words"))
    def words(self, memory: Memory) -> str:
        return f"“{memory.quote}”"

    @admin.display(description=_("conversation"))
    def said_in(self, memory: Memory) -> str:
        return _conversation_link(memory.message.conversation)


@admin.register(Summary)
class SummaryAdmin(RememberedAdmin):
    agent_path = "conversation__agent"
    list_display = ["beginning", "of", "updated_at"]
    list_filter = ["conversation__agent"]
    list_select_related = ["conversation"]
    search_fields = ["text", "conversation__external_id"]
    ordering = ["-pk"]
    fields = readonly_fields = ("text", "of", "updated_at")
    empty_text = _("A summary carries a conversation's older turns into the prompt.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Summary]:
        return super().get_queryset(request).exclude(text="")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def delete_model(self, request: HttpRequest, obj: Summary) -> None:
        summary_clear(summary=obj, actor=user_of(request).actor)  # The row stays: it says what was read already.

    @admin.display(description=_("summary"))
    def beginning(self, summary: Summary) -> str:
        return customer_text(summary.text, limit=120)

    @admin.display(description=_("conversation"))
    def of(self, summary: Summary) -> str:
        return _conversation_link(summary.conversation)


def _conversation_link(conversation: Conversation) -> str:
    address = reverse("desk_conversation", args=[conversation.pk])
    return format_html('<a class="rq-link" href="{}">{}</a>', address, conversation)


def _memories_button(request: HttpRequest, subject: Subject) -> dict[str, int]:
    return {"contact_id": (subject.message and subject.message.sender_id) or subject.conversation.contact_id}


NAVIGATION = [Link("analyse", 70, _("Memories"), "psychology", "admin:memory_memory_changelist")]
PANELS = [Panel(["conversation"], "buttons", "memory/button.html", _memories_button)]
