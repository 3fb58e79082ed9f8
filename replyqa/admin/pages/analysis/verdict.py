"""One safety verdict: its votes, its corrections, the form for another, and the cases that resemble it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import DECIDERS, EVERYONE, has_role, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.customer_text import customer_text
from replyqa.admin.fields import TextField
from replyqa.admin.pages.analysis import cells
from replyqa.admin.pages.analysis.listing import styled
from replyqa.admin.pages.evaluation.corrections import verdict_offer
from replyqa.admin.panels import Subject
from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_embedding
from replyqa.conversations.selectors import playground_keys
from replyqa.core.errors import ServiceError
from replyqa.pipeline.models import Turn
from replyqa.review.corrections import verdict_correct
from safety import choices
from safety.deidentify import mask
from safety.models import Assessment, Precedent
from safety.precedents import similar
from safety.prompt import EXAMPLE_LIMIT

SIMILAR_SHOWN = 5
NOTE_LIMIT = 1000


class CorrectionForm(forms.Form):
    safety_level = forms.ChoiceField(label=_("Safety level"), choices=choices.LEVELS)
    category = forms.ChoiceField(label=_("Category"), choices=choices.CATEGORIES)
    boundary_action = forms.ChoiceField(label=_("Action"), choices=choices.ACTIONS)
    note = TextField(label=_("Why"), required=False, max_length=NOTE_LIMIT, widget=forms.Textarea({"rows": 2}))
    as_example = forms.BooleanField(label=_("Show the analysis an example of this"), required=False)
    example_text = TextField(label=_("Example"), required=False, widget=forms.Textarea({"rows": 3}))

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if not chosen.pop("as_example"):
            chosen["example_text"] = ""
        elif chosen.get("example_text") == "":
            self.add_error("example_text", gettext("Write the example, or clear the tick above it."))
        return chosen


def _assessment(request: HttpRequest, pk: int) -> Assessment:
    live = Assessment.objects.exclude(conversation_key__in=playground_keys())
    return get_object_or_404(scoped(request, live, "agent_key"), pk=pk)


@page(EVERYONE)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    return _screen(request, _assessment(request, pk))


@page(DECIDERS)
def correct(request: HttpRequest, pk: int) -> HttpResponse:
    assessment, form = _assessment(request, pk), CorrectionForm(request.POST)
    if request.method != "POST":
        return redirect("assessment", pk)
    try:
        if form.is_valid():
            verdict_correct(assessment=assessment, actor=user_of(request).actor, **form.cleaned_data)
            messages.success(request, gettext("The correction is saved. The original verdict is kept beside it."))
            return redirect("assessment", pk)
    except ServiceError as refusal:
        form.add_error(refusal.field if refusal.field in form.fields else None, refusal.message)
    return _screen(request, assessment, form)


def _screen(request: HttpRequest, assessment: Assessment, form: forms.Form | None = None) -> HttpResponse:
    agent = get_object_or_404(Agent.objects.select_related("provider"), pk=assessment.agent_key)
    precedents = list(assessment.precedents.order_by("-pk"))
    if has_role(request, DECIDERS):
        form = styled(form or CorrectionForm(initial=_initial(assessment, precedents[0] if precedents else None)))
        form.fields["as_example"].widget.attrs.pop("class")
    context = {
        "title": _("Safety verdict"),
        "agent": agent,
        "assessment": assessment,
        "verdict": verdict_shown(assessment),
        "text": assessment.text,
        "conversation_url": cells.conversation_url(assessment.conversation_key, assessment.message_key),
        "turn_key": Turn.objects.filter(message=assessment.message_key).values_list("pk", flat=True).first(),
        "corrections": [_correction_shown(precedent) for precedent in precedents],
        "form": form,
        "offer": verdict_offer(request, precedents[0]) if precedents and form else None,
        "similar": _similar(request, assessment, agent),
    }
    return render_page(request, "analysis/verdict.html", context)


def _initial(assessment: Assessment, current: Precedent | None) -> dict[str, Any]:
    example = current.example_text if current else ""
    return {
        **{name: getattr(current or assessment, name) for name in ("safety_level", "category", "boundary_action")},
        "note": current.note if current else "",
        "as_example": bool(example),
        "example_text": example or mask(assessment.text)[:EXAMPLE_LIMIT],
    }


def verdict_shown(assessment: Assessment) -> dict[str, Any]:
    """For analysis/parts/verdict.html."""
    return {
        "assessment": assessment,
        "level": cells.level(assessment.safety_level, assessment.source),
        "reason": assessment.reason,
        "guidance": assessment.response_guidance,
        "votes": [
            {
                "name": vote.name,
                "level": cells.level(vote.safety_level, vote.source),
                "category": cells.category(vote.category, vote.source).value,
                "action": cells.ACTIONS[vote.boundary_action],
                "reason": vote.reason,
                "error": vote.error,
            }
            for vote in assessment.verdict.votes
        ],
    }


def _correction_shown(precedent: Precedent) -> dict[str, Any]:
    return {
        "precedent": precedent,
        "level": cells.level(precedent.safety_level),
        "note": precedent.note,
        "example": precedent.example_text,
    }


def _similar(request: HttpRequest, assessment: Assessment, agent: Agent) -> list[dict[str, Any]]:
    cases = similar(
        assessment.text,
        agent_key=agent.pk,
        exclude=assessment.pk,
        exclude_conversations=playground_keys(),
        limit=SIMILAR_SHOWN,
        **agent_embedding(agent),
    )
    return [
        {
            "assessment": case.assessment,
            "text": customer_text(case.assessment.text, limit=200),
            "level": cells.level(case.assessment.safety_level, case.assessment.source),
            "category": cells.category(case.assessment.category, case.assessment.source).value,
            "correction": case.precedent and cells.level(case.precedent.safety_level),
            "likeness": round(case.score * 100),
        }
        for case in cases
    ]


def panel(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    key = subject.message.assessment_id if subject.message else None
    if key is None or subject.conversation.is_playground:
        return None
    current = Precedent.objects.filter(assessment=key, is_current=True).first()
    return {
        "assessment_key": key,
        "correction": current and _correction_shown(current),
        "may_correct": has_role(request, DECIDERS),
    }
