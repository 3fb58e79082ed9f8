"""The monthly totals that erasure leaves alone, for reports such as a regulator's on crisis referrals."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import OBSERVERS, page
from replyqa.admin.base import render_page
from replyqa.admin.navigation import Link
from replyqa.admin.scoping import visible
from replyqa.agents.models import Agent
from replyqa.analytics.months import counts_by_month

COLUMNS = {
    "turns": _("Turns"),
    "outcome.sent": _("Sent"),
    "outcome.held": _("Held"),
    "outcome.refused": _("Refused"),
    "unjudged": _("Unjudged"),
    "category.self_harm": _("Self-harm"),
    "level.crisis": _("Crisis"),
    "crisis_referrals": _("Crisis referrals"),
}


class ChoiceForm(forms.Form):
    year = forms.IntegerField(label=_("Year"), min_value=2000, max_value=9000)
    agent = forms.ModelChoiceField(Agent.objects.none(), label=_("Agent"), required=False, empty_label=_("All agents"))

    def __init__(self, request: HttpRequest) -> None:
        super().__init__({"year": timezone.now().year} | request.GET.dict())
        self.agents = visible(request, Agent)
        self.fields["agent"].queryset = self.agents.filter(parent=None)  # type: ignore[attr-defined]
        for field in self.fields.values():
            field.widget.attrs["class"] = "rq-input"


@page(OBSERVERS)
def totals(request: HttpRequest) -> HttpResponse:
    form, months = ChoiceForm(request), {}
    if form.is_valid():
        chosen = form.cleaned_data["agent"]
        agents = form.agents.filter(pk=chosen.pk) | form.agents.filter(parent=chosen) if chosen else form.agents
        months = counts_by_month(list(agents.values_list("pk", flat=True)), year=form.cleaned_data["year"])
    context = {
        "title": gettext("Monthly totals"),
        "form": form,
        "columns": COLUMNS.values(),
        "rows": [(month, [counts[name] for name in COLUMNS]) for month, counts in months.items()],
        "sums": [sum(counts[name] for counts in months.values()) for name in COLUMNS],
    }
    return render_page(request, "setup/totals.html", context)


urlpatterns = [path("totals/", totals, name="totals")]
NAVIGATION = [Link("analyse", 80, _("Monthly totals"), "calendar_month", "totals", OBSERVERS)]
