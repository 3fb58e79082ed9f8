from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminRadioSelectWidget

from replyqa.admin.pages.agents import grids
from replyqa.configuration.presets import PRESETS

# The form's grids, and the columns of the model that they stand for.
GRIDS = {"gate_checks": grids.checks_field, "gate_words": grids.words_field, "replies": grids.replies_field}
IN_GRIDS = ("check_modes", "check_weights", "word_lists", "fixed_replies")


class NewAgentForm(forms.ModelForm):  # type: ignore[type-arg]
    preset = forms.ChoiceField(
        label=_("Start from"),
        required=False,
        initial=next(iter(PRESETS)),
        choices={**PRESETS, "": _("Nothing: all 14 checks, and every draft waits for a person")},
        widget=UnfoldAdminRadioSelectWidget,
        help_text=_("You can change everything on the next page."),
    )

    class Meta:
        help_texts = {"slug": _("Its name in the API and in files. It can't be changed later.")}


class AgentForm(forms.ModelForm):  # type: ignore[type-arg]
    may_change: bool
    # Declared so that the admin knows the names. Each is replaced by one made for this agent.
    gate_checks = gate_words = replies = forms.Field()

    class Meta:
        help_texts = {"provider": _("Empty uses the default provider, if the environment sets one.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, make in GRIDS.items():
            self.fields[name] = make(self.instance)
            self.fields[name].widget.read_only = not self.may_change or bool(self.instance.parent_id)

    def clean(self) -> None:
        super().clean()
        agent, given = self.instance, self.cleaned_data
        if self.data.get("seen_version", str(agent.version)) != str(agent.version):
            problem = gettext("Somebody changed this agent after you opened it. Saving again replaces their changes.")
            self.add_error(None, problem)
        if GRIDS.keys() <= given.keys():
            agent.check_modes = grids.column_of(given["gate_checks"], "mode")
            agent.check_weights = grids.column_of(given["gate_checks"], "weight")
            agent.word_lists = grids.column_of(given["gate_words"], "phrases")
            agent.fixed_replies = given["replies"]
