"""Contacts. They arrive with their first message; only the name is edited here, and all of them exported or erased."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, page, scoped, user_of
from replyqa.admin.base import ScopedAdmin, render_page
from replyqa.admin.navigation import Link
from replyqa.conversations.models import Alert, Contact
from replyqa.pipeline.playground import PREFIX
from replyqa.privacy.erasure import contact_erase
from replyqa.privacy.export import contact_export
from replyqa.privacy.selectors import contacts_named, conversations_of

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

    # Deleting the row alone would leave the customer's words in assessments and audits: see `erase`.
    has_delete_permission = has_add_permission

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.save(update_fields=["name"])

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        context["conversations"] = context["original"].conversations.order_by("-last_message_at")[:CONVERSATIONS_SHOWN]
        return super().render_change_form(request, context, *args, **kwargs)

    @admin.display(description=_("brings their own provider"), boolean=True)
    def own_provider(self, contact: Contact) -> bool:
        return contact.provider_id is not None


def _contact(request: HttpRequest, pk: int) -> Contact:
    return get_object_or_404(scoped(request, Contact.objects.select_related("agent")), pk=pk)


@page(ADMINISTRATORS)
def export(request: HttpRequest, pk: int) -> HttpResponse:
    contact = _contact(request, pk)
    if request.method != "POST":
        return redirect("admin:conversations_contact_change", pk)
    return JsonResponse(
        contact_export(agent=contact.agent, contact_id=contact.external_id, actor=user_of(request).actor),
        json_dumps_params={"ensure_ascii": False, "indent": 2},
        headers={"Content-Disposition": f'attachment; filename="contact-{pk}.json"'},
    )


@page(ADMINISTRATORS)
def erase(request: HttpRequest, pk: int) -> HttpResponse:
    contact = _contact(request, pk)
    if request.method == "POST":
        contact_erase(agent=contact.agent, contact_id=contact.external_id, actor=user_of(request).actor)
        messages.success(request, gettext("The contact and every copy of their words were erased."))
        return redirect("admin:conversations_contact_changelist")
    conversations = conversations_of(contacts_named(contact.agent, contact.external_id))
    context = {
        "title": gettext("Erase a contact"),
        "contact": contact,
        "conversations": conversations.count(),
        "has_open_alert": Alert.objects.filter(conversation__in=conversations, status=Alert.Status.OPEN).exists(),
    }
    return render_page(request, "setup/contact_erase.html", context)


urlpatterns = [
    path("contacts/<int:pk>/export/", export, name="contact_export"),
    path("contacts/<int:pk>/erase/", erase, name="contact_erase"),
]
NAVIGATION = [Link("review", 80, _("Contacts"), "contacts", "admin:conversations_contact_changelist")]
