from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import scoped
from replyqa.agents.models import Agent


class AgentForm(forms.Form):
    """A form about one of the user's agents. `?agent=PK` chooses it beforehand."""

    agent = forms.ModelChoiceField(Agent.objects.none(), label=_("Agent"), empty_label=None)

    def __init__(self, request: HttpRequest) -> None:
        posted: tuple[Any, ...] = (request.POST, request.FILES) if request.method == "POST" else ()
        super().__init__(*posted)
        self.initial["agent"] = request.GET.get("agent")
        agent: Any = self.fields["agent"]
        agent.queryset = scoped(request, Agent.objects.order_by("name"), "pk")
        for field in self.fields.values():
            field.widget.attrs["class"] = "rq-input"
