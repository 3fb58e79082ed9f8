import json
from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldBooleanSwitchWidget

from replyqa.admin.fields import TextField, json_typed
from replyqa.tools.headers import headers_of, headers_seal
from replyqa.tools.models import no_parameters
from replyqa.tools.validators import validate_address

EXAMPLE = {
    "type": "object",
    "properties": {"order": {"type": "string", "description": "The order's number."}},
    "required": ["order"],
}


class SchemaField(TextField):
    widget = UnfoldAdminTextareaWidget(
        attrs={"rows": 14, "spellcheck": "false", "placeholder": json.dumps(EXAMPLE, indent=2)}
    )

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return "" if value == no_parameters() else json.dumps(value, ensure_ascii=False, indent=2)
        return value

    def to_python(self, value: Any) -> Any:
        schema = json_typed(value) if value and value.strip() else None
        return schema or no_parameters()


class HeadersField(TextField):
    """Write-only: not even a form that failed shows what was typed."""

    widget = UnfoldAdminTextareaWidget(
        attrs={"rows": 2, "autocomplete": "off", "spellcheck": "false", "placeholder": "Authorization: Bearer …"}
    )

    def prepare_value(self, value: Any) -> str:
        return ""

    def to_python(self, value: Any) -> Any:
        lines = [line.partition(":") for line in (value or "").splitlines() if line.strip()]
        headers = {name.strip(): content.strip() for name, _colon, content in lines}
        if len({name.lower() for name in headers}) < len(lines):
            raise forms.ValidationError(gettext("Two headers have the same name."))
        return headers


class ToolForm(forms.ModelForm):  # type: ignore[type-arg]
    parameters = SchemaField(
        label=_("Parameters"),
        required=False,
        help_text=_("A JSON Schema, or nothing if it takes none. Arguments that don't fit it are never sent."),
    )
    headers = HeadersField(
        label=_("Secret headers"),
        required=False,
        help_text=_("One a line. They are stored encrypted and never shown again."),
    )
    remove_headers = forms.BooleanField(
        label=_("Remove the stored headers"), required=False, widget=UnfoldBooleanSwitchWidget
    )

    class Meta:
        help_texts = {"name": _("What the model calls it, such as order_status.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = headers_of(self.instance)
        if stored is None:
            self.fields["headers"].help_text = gettext("The secret headers must be entered again.")
        elif stored:
            kept = gettext("Stored: %s. Leave this empty to keep them, or enter them all again.")
            self.fields["headers"].help_text = escape(kept % ", ".join(stored))

    def clean(self) -> dict[str, Any]:
        given, tool = self.cleaned_data, self.instance
        super().clean()
        if given.get("needs_approval") and not given.get("action"):
            self.add_error("needs_approval", gettext("Only an action can wait for approval. Choose its type."))
        # The model's constraint is not checked when the agent is not on the form.
        agent = given.get("agent") or (tool.agent if tool.pk else None)
        if agent and agent.tools.filter(name=given.get("name")).exclude(pk=tool.pk).exists():
            self.add_error("name", gettext("This agent already has a tool of this name."))
        return given

    def _post_clean(self) -> None:
        """These rest on an address and a schema that the model's own validators have passed."""
        super()._post_clean()  # type: ignore[misc]
        for field, check in (("url", self._check_address), ("headers", self._store_headers)):
            try:
                if not self.errors.keys() & {"url", "parameters", field}:
                    check()
            except forms.ValidationError as error:
                self.add_error(field, error)
        if self.errors and self.cleaned_data.get("headers"):
            self.add_error("headers", gettext("Nothing was saved, and headers are never shown. Enter them again."))

    def _check_address(self) -> None:
        validate_address(self.instance.url, self.instance.parameters)

    def _store_headers(self) -> None:
        given, tool = self.cleaned_data, self.instance
        if given["headers"] or given["remove_headers"]:
            tool.sealed_headers = headers_seal(given["headers"], url=tool.url)
        elif "url" in self.changed_data and headers_of(tool) is None:
            raise forms.ValidationError(gettext("The host has changed, so enter the headers again, or remove them."))
