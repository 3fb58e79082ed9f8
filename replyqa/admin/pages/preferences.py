"""A user's own language, time zone and address."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils import translation
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.views import i18n
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminEmailInputWidget, UnfoldAdminSelectWidget

from replyqa.admin.access import EVERYONE, page, user_of
from replyqa.admin.base import render_page
from replyqa.admin.fields import time_zone_field
from replyqa.agents.models import User


class PreferencesForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["language", "time_zone", "email"]
        widgets = {"language": UnfoldAdminSelectWidget, "email": UnfoldAdminEmailInputWidget}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["language"].widget.choices = [("", _("The same as my browser")), *settings.LANGUAGES]
        self.fields["time_zone"] = time_zone_field(label=capfirst(_("time zone")), required=False)


@page(EVERYONE)
def preferences(request: HttpRequest) -> HttpResponse:
    user = User.objects.get(pk=user_of(request).pk)
    form = PreferencesForm(request.POST if request.method == "POST" else None, instance=user)
    if not form.is_valid():
        return render_page(request, "setup/preferences.html", {"title": _("Preferences"), "form": form})
    user.save(update_fields=list(form.fields))
    request.COOKIES.pop(settings.LANGUAGE_COOKIE_NAME, None)
    with translation.override(user.language or translation.get_language_from_request(request)):
        messages.success(request, _("Your preferences are saved."))
    response = redirect("preferences")
    response.delete_cookie(settings.LANGUAGE_COOKIE_NAME)
    return response


@require_POST
def set_language(request: HttpRequest) -> HttpResponse:
    """Django's switch, which also works on the login page. For a user it holds on every device."""
    language = request.POST.get("language", "")
    if request.user.is_authenticated and language in dict(settings.LANGUAGES):
        User.objects.filter(pk=request.user.pk).update(language=language)
    return i18n.set_language(request)


urlpatterns = [
    path("preferences/", preferences, name="preferences"),
    path("language/", set_language, name="set_language"),
]
