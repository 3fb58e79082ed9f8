"""Starting a run."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, page, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.evaluation.forms import FIELDS, StartForm
from replyqa.admin.scoping import agent_names, visible
from replyqa.agents.models import Agent
from replyqa.core.errors import ServiceError
from replyqa.evaluation.models import Run

ABOUT: dict[str, object] = {
    Run.Kind.REPLAY: _("Which past turns would have ended otherwise under other settings? Nothing is sent or changed."),
    Run.Kind.GATE: _(
        "How many bad replies does the gate catch, and how many good ones does it stop? It needs no model."
    ),
    Run.Kind.SAFETY: _(
        "How many risky messages does the agent's model catch, and how many harmless ones does it flag?"
    ),
    Run.Kind.DRAFT: _("The agent answers each scenario. Do it before and after a change, then compare the two sets."),
    Run.Kind.SCORE: _("A model or a person marks each reply on eight dimensions. It passes at 75 of 100."),
    Run.Kind.COMPARE: _("Old and new replies are judged in pairs, and the judge is not told which is which."),
}


@page(ADMINISTRATORS)
def start(request: HttpRequest, kind: str) -> HttpResponse:
    """The query string may name the agent, and first values for the form."""
    if kind not in FIELDS:
        raise Http404
    agents = {str(pk): pk for pk in agent_names(request)}
    if not agents:
        return redirect("admin:agents_agent_changelist")
    agent = get_object_or_404(visible(request, Agent), pk=agents.get(request.GET.get("agent") or next(iter(agents))))
    form = StartForm(request.POST or None, initial=request.GET.dict(), agent=agent, kind=kind)
    if form.is_valid():
        try:
            run = form.start(user_of(request).actor)
        except ServiceError as refusal:
            if refusal.field in form.fields:
                form.add_error(refusal.field, refusal.message)
            else:
                form.add_error(None, ": ".join(filter(None, [refusal.field, refusal.message])))
        else:
            return redirect("admin:evaluation_run_change", run.pk)
    context = {
        "title": _("Start a run"),
        "kind": kind,
        "kinds": [Run.Kind(one) for one in FIELDS],
        "about": ABOUT[kind],
        "agent": agent,
        "agents": agent_names(request),
        "form": form,
    }
    return render_page(request, "evaluation/start.html", context)
