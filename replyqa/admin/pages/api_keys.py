"""API keys: shown once, then only revoked."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, page, user_of
from replyqa.admin.base import ScopedAdmin, render_page
from replyqa.admin.navigation import Link
from replyqa.admin.scoping import visible
from replyqa.agents.keys import key_create, key_revoke
from replyqa.agents.models import ApiKey


class ApiKeyForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        help_texts = {
            "name": _("What will use it, such as “Website bot”."),
            "role": _("A bot posts turns and reads the outbox. A reviewer decides on drafts. An analyst only reads."),
        }

    def clean(self) -> None:
        super().clean()
        agent = self.cleaned_data.get("agent")
        if agent and agent.parent_id and self.cleaned_data.get("role") == ApiKey.Role.APP:
            self.add_error("role", gettext("An agent that an app made can't make agents of its own."))


@admin.register(ApiKey)
class ApiKeyAdmin(ScopedAdmin):
    view_roles = ADMINISTRATORS
    form = ApiKeyForm
    list_display = ["name", "agent", "role", "prefix", "created_at", "last_used_at", "state"]
    list_filter = ["agent", "role"]
    list_select_related = ["agent"]
    search_fields = ["name", "prefix"]
    ordering = ["-pk"]
    empty_text = _("A bot needs a key to send messages to an agent. Add one for each program that will call the API.")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        given = ["name", "agent", "role"]
        return [*given, "prefix", "created_at", "last_used_at", "collected_at", "revoked_at", "state"] if obj else given

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_change_permission

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        """Saving always leads to the page that shows the key."""
        context |= {"show_save_and_continue": False, "show_save_and_add_another": False}
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        vars(obj)["secret"] = key_create(name=obj.name, agent=obj.agent, role=obj.role, actor=user_of(request).actor)[1]

    def record(self, *args: Any, **kwargs: Any) -> None:
        """`key_create` has recorded it."""

    def response_add(self, request: HttpRequest, obj: ApiKey, post_url_continue: Any = None) -> HttpResponse:
        """No redirect: the secret would have to wait in the session."""
        address = settings.REPLYQA_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
        shown = {"title": gettext("New API key"), "key": obj, "secret": vars(obj)["secret"], "address": address}
        return render_page(request, "setup/key_created.html", shown)

    @admin.display(description=_("status"), ordering="revoked_at")
    def state(self, key: ApiKey) -> str:
        if key.revoked_at:
            return format_html('<span class="rq-badge bad">{}</span>', gettext("Revoked"))
        return format_html(
            '<span class="rq-badge good">{}</span> <a class="rq-link" href="{}">{}</a>',
            gettext("In use"),
            reverse("api_key_revoke", args=[key.pk]),
            gettext("Revoke"),
        )


@page(ADMINISTRATORS)
def api_key_revoke(request: HttpRequest, pk: int) -> HttpResponse:
    key = get_object_or_404(visible(request, ApiKey), pk=pk)
    if request.method != "POST":
        return render_page(request, "setup/key_revoke.html", {"title": gettext("Revoke an API key"), "key": key})
    key_revoke(key=key, actor=user_of(request).actor)
    messages.success(request, gettext("The key “%s” is revoked.") % key.name)
    return redirect("admin:agents_apikey_changelist")


urlpatterns = [path("api-keys/<int:pk>/revoke/", api_key_revoke, name="api_key_revoke")]
NAVIGATION = [Link("access", 20, _("API keys"), "key", "admin:agents_apikey_changelist", ADMINISTRATORS)]
