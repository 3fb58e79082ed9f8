import json
import re
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget, UnfoldBooleanSwitchWidget

from audit import gate
from replyqa.admin.fields import TextField, json_typed
from replyqa.agents.models import Agent
from replyqa.core.limits import EVIDENCE_ITEMS, MESSAGE_CHARACTERS

# "[Returns] Within 30 days" is prose.
LOOKS_LIKE_JSON = re.compile(r'\{|\[\s*[\[\]{"]')


class EvidenceField(TextField):
    """Prose is one rule. JSON is the API's list of evidence, or else what a look-up returned."""

    def prepare_value(self, value: Any) -> Any:
        if not (value and isinstance(value, list)):
            return value or ""
        content = value[0].get("content")
        if value == [{"kind": "knowledge", "content": content}] and isinstance(content, str):
            return content
        if value == [{"kind": "tool", "content": content}] and isinstance(content, dict | list):
            value = content
        return json.dumps(value, ensure_ascii=False)

    def clean(self, value: Any) -> Any:
        items = self.items_in(super().clean(value))
        if len(items) > EVIDENCE_ITEMS:
            raise forms.ValidationError(gettext("Give at most %d pieces of evidence.") % EVIDENCE_ITEMS)
        try:
            gate.check_evidence(items)
        except gate.CaseError as error:
            raise forms.ValidationError(str(error)) from None
        return items

    @staticmethod
    def items_in(text: str) -> list[Any]:
        if not LOOKS_LIKE_JSON.match(text):
            return [{"kind": "knowledge", "content": text}] if text else []
        value = json_typed(text)
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict) and "kind" in item and item.keys() & {"content", "action"} for item in items):
            return items
        return [{"kind": "tool", "content": value}]


class SayForm(forms.Form):
    token = forms.UUIDField(widget=forms.HiddenInput)
    message = TextField(
        label=_("The customer says"), max_length=MESSAGE_CHARACTERS, widget=UnfoldAdminTextareaWidget({"rows": 2})
    )
    draft = TextField(
        label=_("A reply to judge"),
        required=False,
        max_length=MESSAGE_CHARACTERS,
        widget=UnfoldAdminTextareaWidget({"rows": 2}),
        help_text=_("As if your bot had written it. Leave it empty to have the model write."),
    )
    evidence = EvidenceField(
        label=_("Evidence"),
        required=False,
        widget=UnfoldAdminTextareaWidget({"rows": 3, "placeholder": '{"item": "oak desk", "price": 329}'}),
        help_text=_("Prose counts as a rule, and JSON as what a look-up returned. The API's evidence list works too."),
    )
    requires_human = forms.BooleanField(
        label=_("The bot asks for a person"), required=False, widget=UnfoldBooleanSwitchWidget
    )

    def __init__(self, *args: Any, agent: Agent, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if stages := [(stage.name, stage.name) for stage in agent.stages.all()]:
            self.fields["stage"] = forms.ChoiceField(
                label=_("Playbook stage"), required=False, choices=stages, widget=UnfoldAdminSelectWidget
            )
