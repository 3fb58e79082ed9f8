"""Contacts. They arrive with their first message; only the name is edited here."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from replyqa.admin.base import ScopedAdmin
from replyqa.admin.navigation import Link
from replyqa.conversations.models import Contact
from replyqa.pipeline.playground import PREFIX

CONVERSATIONS_SHOWN = 50


@admin.register(Contact)
class ContactAdmin(ScopedAdmin):
    list_display = ["external_id", "name", "agent", "created_at"]
    list_filter = ["agent", "created_at"]
    list_select_related = ["agent"]
    search_fields = ["external_id", "name"]
    ordering = ["-pk"]
    fields = ["name", "external_id", "agent", "created_at", "own_provider"]
    readonly_fields = ["external_id", "agent", "created_at", "own_provider"]
    change_form_after_template = "setup/contact_conversations.html"
    empty_text = _("A contact appears when a customer first writes. Give your bot an API key, or add a channel.")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Contact]:
        return super().get_queryset(request).exclude(external_id__startswith=PREFIX)

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    # Deleting the row alone would leave the customer's words in assessments and audits.
    has_delete_permission = has_add_permission

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save(update_fields=["name"])

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        context["conversations"] = context["original"].conversations.order_by("-last_message_at")[:CONVERSATIONS_SHOWN]
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("brings their own provider"), boolean=True)
    def own_provider(self, contact: Contact) -> bool:
        return contact.provider_id is not None


NAVIGATION = [Link("review", 80, _("Contacts"), "contacts", "admin:conversations_contact_changelist")]
