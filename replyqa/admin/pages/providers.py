"""Model providers. They are shared between agents, so changing one takes every agent that depends on it."""

import json
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin, messages
from django.core.validators import RegexValidator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldBooleanSwitchWidget

from replyqa import llm
from replyqa.admin.access import ADMINISTRATORS, page, user_of
from replyqa.admin.base import ScopedAdmin
from replyqa.admin.fields import TextField, json_typed
from replyqa.admin.navigation import Link
from replyqa.admin.scoping import visible
from replyqa.agents.models import Agent, Provider
from replyqa.agents.selectors import agents_of, default_endpoint, provider_endpoint
from replyqa.configuration.services import agent_version_record
from replyqa.core.sealing import UnreadableSecret, seal, unseal


class JsonObjectField(TextField):
    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return json.dumps(value, ensure_ascii=False, indent=2) if value else ""
        return value

    def to_python(self, value: Any) -> Any:
        table = json_typed(value) if value and value.strip() else {}
        if not isinstance(table, dict):
            raise forms.ValidationError(gettext('Enter a JSON object, such as {"max_tokens": 1000}.'))
        return table


class ProviderForm(forms.ModelForm):  # type: ignore[type-arg]
    api_key = forms.CharField(
        label=_("API key"),
        required=False,
        max_length=4000,
        validators=[RegexValidator(r"^[!-~]+\Z", _("A key has only ASCII letters, digits and signs, and no spaces."))],
        widget=UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted and never shown again. A local server may need none."),
    )
    remove_key = forms.BooleanField(label=_("Remove the stored key"), required=False, widget=UnfoldBooleanSwitchWidget)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.sealed_api_key:
            self.fields["api_key"].help_text = gettext("A key is stored. Leave this empty to keep it.")
        if isinstance(backup := self.fields.get("backup"), forms.ModelChoiceField) and backup.queryset is not None:
            backup.queryset = backup.queryset.exclude(pk=self.instance.pk)

    def clean_base_url(self) -> str:
        url: str = self.cleaned_data["base_url"]
        if "@" in url.partition("://")[2].partition("/")[0]:
            raise forms.ValidationError(gettext("Leave the password out of the address, where it would be shown."))
        return url

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("api_key") or given.get("remove_key"):
            self.instance.sealed_api_key = seal(given.get("api_key", ""))
        elif self.instance.sealed_api_key and "base_url" in self.changed_data:
            # Else anyone who may edit the provider could have the stored key sent to a server of their own.
            self.add_error("api_key", gettext("The base URL has changed, so enter the key again, or remove it."))
        super().clean()
        return given

    def full_clean(self) -> None:
        super().full_clean()
        if self.errors and self.cleaned_data.get("api_key"):
            self.add_error("api_key", gettext("Nothing was saved, and a key is never shown. Enter it again."))


def dependants(provider: Provider) -> QuerySet[Agent]:
    """The agents whose messages can reach this provider: as theirs, as a voter, or as the second of either."""
    providers = Provider.objects.filter(Q(pk=provider.pk) | Q(backup=provider))
    return Agent.objects.filter(Q(provider__in=providers) | Q(voters__in=providers)).distinct()


@admin.register(Provider)
class ProviderAdmin(ScopedAdmin):
    view_roles = ADMINISTRATORS
    form = ProviderForm
    list_display = ["name", "model", "host", "has_key", "test"]
    search_fields = ["name", "model"]
    ordering = ["name"]
    actions = None
    list_before_template = "setup/default_provider.html"
    change_form_after_template = "setup/provider_test.html"
    empty_text = _(
        "A provider is an OpenAI-compatible endpoint that judges messages and writes drafts. "
        "Add one, test it, then choose it on an agent."
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Provider]:
        return Provider.objects.filter(is_contacts_own=False).order_by("name")

    def agent_key_of(self, obj: Any) -> None:
        return None

    def has_change_permission(self, request: HttpRequest, obj: Provider | None = None) -> bool:
        if not super().has_change_permission(request):
            return False
        return obj is None or not dependants(obj).exclude(pk__in=agents_of(user_of(request))).exists()

    has_delete_permission = has_change_permission

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        key = ["api_key", "remove_key"] if obj and obj.sealed_api_key else ["api_key"]
        first = ["name", "base_url", *(key if self.has_change_permission(request, obj) else ["has_key"]), "model"]
        rest = [field.name for field in self.opts.fields[1:] if field.editable and field.name not in first]
        return [(None, {"fields": first}), (_("Options"), {"fields": rest})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["has_key"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "extra_body":
            return JsonObjectField(label=_("Extra body"), help_text=db_field.help_text, required=False, initial={})
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "name" in form.changed_data:
            self._versions_record(request, list(dependants(form.instance)))

    def delete_model(self, request: HttpRequest, obj: Provider) -> None:
        agents = list(dependants(obj))
        obj.delete()
        self._versions_record(request, agents)

    def _versions_record(self, request: HttpRequest, agents: list[Agent]) -> None:
        """An agent's settings name its provider and voters."""
        for agent in agents:
            agent_version_record(agent=agent, actor=user_of(request).actor)

    def response_add(self, request: HttpRequest, obj: Provider, post_url_continue: Any = None) -> Any:
        return self._then_test(request, obj) or super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Provider) -> Any:
        return self._then_test(request, obj) or super().response_change(request, obj)

    def _then_test(self, request: HttpRequest, obj: Provider) -> HttpResponse | None:
        if "_test" not in request.POST:
            return None
        messages.success(request, gettext("The provider is saved."))
        # The save's transaction is still open. The browser posts again, and that request makes the call.
        return HttpResponseRedirect(reverse("provider_test", args=[obj.pk]), preserve_request=True)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        default = default_endpoint()
        shown = default and {"model": default.model, "host": urlsplit(default.base_url).hostname}
        return super().changelist_view(request, {"default_provider": shown})

    @admin.display(description=_("host"))
    def host(self, provider: Provider) -> str:
        return urlsplit(provider.base_url).netloc

    @admin.display(description=_("API key"))
    def has_key(self, provider: Provider) -> str:
        return gettext("Stored") if provider.sealed_api_key else gettext("None")

    @admin.display(description="")
    def test(self, provider: Provider) -> str:
        url = reverse("provider_test", args=[provider.pk])
        return format_html('<button class="rq-link" formaction="{}">{}</button>', url, gettext("Test connection"))


@page(ADMINISTRATORS)
@require_POST
def provider_test(request: HttpRequest, pk: int) -> HttpResponse:
    provider = get_object_or_404(visible(request, Provider), pk=pk)
    try:
        unseal(provider.sealed_api_key)
    except UnreadableSecret as error:
        messages.error(request, error.message)
    else:
        _probe(request, provider_endpoint(provider, with_backup=False))
    return redirect("admin:agents_provider_change", pk)


@page(ADMINISTRATORS)
@require_POST
def default_provider_test(request: HttpRequest) -> HttpResponse:
    if endpoint := default_endpoint():
        _probe(request, endpoint)
    else:
        messages.error(request, gettext("There is no default provider."))
    return redirect("admin:agents_provider_changelist")


def _probe(request: HttpRequest, endpoint: llm.Endpoint) -> None:
    for finding in llm.probe(endpoint):
        messages.add_message(request, messages.SUCCESS if finding.ok else messages.ERROR, finding.text)


urlpatterns = [
    path("providers/default/test/", default_provider_test, name="default_provider_test"),
    path("providers/<int:pk>/test/", provider_test, name="provider_test"),
]
NAVIGATION = [Link("set_up", 20, _("Providers"), "cloud", "admin:agents_provider_changelist", ADMINISTRATORS)]
