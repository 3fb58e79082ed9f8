"""The screen on which a draft is decided."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor
from replyqa.admin.access import DECIDERS, EVERYONE, has_role, page, scoped, user_of
from replyqa.admin.pages.desk import draft_details as details
from replyqa.admin.pages.desk import flow
from replyqa.admin.pages.desk.inputs import IdField, number_in, posted
from replyqa.admin.pages.desk.screen import render_screen
from replyqa.admin.pages.desk.transcript import transcript_of
from replyqa.admin.panels import Subject
from replyqa.conversations.selectors import customer_wrote_since
from replyqa.conversations.services import text_required
from replyqa.core.errors import ServiceError
from replyqa.review.decisions import draft_approve, draft_regenerate, draft_reject, is_edit
from replyqa.review.drafts import draft_pending
from replyqa.review.models import Draft
from replyqa.review.queue import item_claim

DUE_HOURS = [(1, _("Within an hour")), (4, _("Within 4 hours")), (24, _("Within a day")), (72, _("Within 3 days"))]
DECISIONS = ("approve", "take_on", "override", "reject", "regenerate")


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])
    revision = IdField()
    last_seen = IdField()
    text = forms.CharField(label=_("Reply"), required=False)
    override_reason = forms.CharField(label=_("Reason"), required=False)
    reject_reason = forms.CharField(label=_("Reason"), required=False)
    instruction = forms.CharField(label=_("Instruction"), required=False)
    due_hours = forms.TypedChoiceField(required=False, choices=DUE_HOURS, coerce=int, empty_value=None)


def _draft(request: HttpRequest, pk: int) -> Draft:
    related = ("agent", "conversation__contact", "message__assessment", "message__sender", "audit", "claimed_by")
    draft = get_object_or_404(scoped(request, Draft.objects.select_related(*related, "delivery")), pk=pk)
    draft.conversation.agent, draft.message.conversation = draft.agent, draft.conversation
    return draft


@page(EVERYONE)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    draft = _draft(request, pk)
    flow.claim_on_sight(request, draft)
    if not flow.is_refresh(request):
        return _screen(request, draft, draft.text, {})
    context = {
        "item": draft,
        "draft": draft,
        "counts": flow.queue_counts(request),
        "filter_query": flow.filter_query(request),
        "may_decide": has_role(request, DECIDERS),
        "changed": draft.revision != number_in(request.GET, "revision"),
        "customer_wrote": customer_wrote_since(draft.conversation, number_in(request.GET, "last_seen") or 0),
    }
    return render(request, "desk/parts/draft_live.html", context)


def _screen(request: HttpRequest, draft: Draft, text: str, more: dict[str, Any]) -> HttpResponse:
    pending = draft.status == Draft.Status.PENDING
    transcript = transcript_of(draft.conversation, around=None if pending else draft.message_id)
    subject = Subject(draft.conversation, transcript.messages, details.riskiest_message(draft), draft=draft)
    stored = draft.audit.verdict if draft.audit else None
    context = {
        "title": gettext("Review a draft") if pending else gettext("Draft"),
        "draft": draft,
        "gate": details.judged_now(draft, text) if pending else details.judged(draft.text, stored),
        "evidence": details.evidence_of(draft),
        "versions": details.versions_of(draft),
        "outrun": any(one.pk > draft.message_id and one.role == "user" for one in transcript.messages),
        "due_hours": DUE_HOURS,
    }
    return render_screen(request, "draft", subject, transcript, context | more)


@page(DECIDERS)
def check(request: HttpRequest, pk: int) -> HttpResponse:
    """The gate's view of what is in the editor. Nothing is stored."""
    draft = _draft(request, pk)
    if request.method != "POST":
        return flow.to_item(request, draft)
    return render(request, "desk/parts/editor_live.html", {"gate": details.judged_now(draft, _typed(request))})


def _typed(request: HttpRequest) -> str:
    return request.POST.get("text", "").replace("\r\n", "\n")


@page(DECIDERS)
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    draft, user, decision = _draft(request, pk), user_of(request), request.POST.get("decision")
    if request.method != "POST":  # Signing in again, or reloading, comes back here.
        return flow.to_item(request, draft)
    if decision == "skip":
        return flow.skip(request, draft)
    if decision == "claim":
        item_claim(item=draft, user=user, take_over=True)
    if decision in ("claim", "catch_up"):
        return _again(request, pk, None)
    try:
        messages.success(request, _carry_out(draft, posted(request, DecisionForm), user.actor))
    except ServiceError as refusal:
        return _again(request, pk, refusal)
    return flow.go_on(request)


def _carry_out(draft: Draft, form: dict[str, Any], actor: Actor) -> str:
    seen: dict[str, Any] = {"draft_id": draft.pk, "revision": form["revision"], "actor": actor}
    approval = seen | {"text": form["text"], "last_seen": form["last_seen"]}
    match form["decision"]:
        case "reject":
            draft_reject(**seen, reason=text_required(form["reject_reason"], field="reject_reason"))
            done = gettext("Rejected the draft for %s.")
        case "regenerate":
            draft_regenerate(**seen, instruction=form["instruction"])
            done = gettext("The draft for %s is being written again, and will come back to the queue.")
        case "override":
            draft_approve(**approval, override_reason=text_required(form["override_reason"], field="override_reason"))
            done = gettext("Overrode the gate and approved the reply to %s.")
        case "take_on":
            due_at = timezone.now() + timedelta(hours=form["due_hours"]) if form["due_hours"] else None
            draft_approve(**approval, take_on_follow_up=True, follow_up_due_at=due_at)
            done = gettext("Approved the reply to %s. Its promise is in your follow-ups.")
        case _:
            draft_approve(**approval)
            done = gettext("Approved the reply to %s.")
    return done % draft.conversation.contact


def _again(request: HttpRequest, pk: int, refusal: ServiceError | None) -> HttpResponse:
    """Show how things stand now, keeping whatever the reviewer typed."""
    draft, text = _draft(request, pk), _typed(request)
    shown = draft.revisions.filter(number=number_in(request.POST, "revision") or 0).first()
    # An untouched text must not be carried over: beside a newer draft it would pass for a person's own words.
    edited = is_edit(shown.text if shown else draft.text, text) and is_edit(draft.text, text)
    newer = draft_pending(draft.conversation) if draft.status == Draft.Status.REPLACED else None
    if newer:
        draft = _draft(request, newer.pk)
    flow.claim_on_sight(request, draft)
    more = {"refusal": refusal, "typed": request.POST, "kept": text if edited else "", "replaces": bool(newer)}
    return _screen(request, draft, text if edited else draft.text, more)
