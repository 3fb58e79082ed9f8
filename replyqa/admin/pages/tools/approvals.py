"""Calls on the reviewers' screens, and the decisions on actions."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor
from replyqa.admin.access import DECIDERS, has_role, page, scoped, user_of
from replyqa.admin.pages.desk.inputs import posted
from replyqa.admin.pages.tools.calls import TONES, spelt
from replyqa.admin.panels import Subject
from replyqa.core.errors import ServiceError
from replyqa.review.actions import action_approve, action_refuse, action_settle
from replyqa.review.drafts import draft_pending
from replyqa.tools.models import ToolCall

UNSETTLED = (*ToolCall.UNFINISHED, ToolCall.Status.UNKNOWN)


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[(name, name) for name in ("approve", "refuse", "succeeded", "failed")])
    last_seen = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    note = forms.CharField(label=_("Note"), required=False)


def unsettled_actions(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    calls = subject.conversation.tool_calls.filter(status__in=UNSETTLED).exclude(action="")
    actions = [
        _shown(call) | {"arguments": [(name, spelt(value)) for name, value in call.arguments.items()]}
        for call in calls.select_related("contact").order_by("pk")
    ]
    last_seen = max((message.pk for message in subject.messages), default=0)
    return {"actions": actions, "last_seen": last_seen, "may_decide": has_role(request, DECIDERS)} if actions else None


def calls_on_screen(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    calls = subject.conversation.tool_calls.filter(message__in=subject.messages).defer("arguments", "result")
    shown = [_shown(call) for call in calls.order_by("pk")]
    return {"calls": shown} if shown else None


def _shown(call: ToolCall) -> dict[str, Any]:
    return {"call": call, "tone": TONES.get(call.status, "")}


@page(DECIDERS)
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    call = get_object_or_404(scoped(request, ToolCall.objects.select_related("conversation")), pk=pk)
    if request.method != "POST":  # Signing in again comes back here.
        return _to_the_latest(call)
    try:
        messages.success(request, _carry_out(call, posted(request, DecisionForm), user_of(request).actor) % call.name)
    except ServiceError as refusal:
        messages.error(request, refusal.message)
        return _to_the_latest(call)
    back = request.POST.get("back", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return redirect(back) if is_ours else _to_the_latest(call)


def _carry_out(call: ToolCall, form: dict[str, Any], actor: Actor) -> str:
    if form["decision"] == "approve":
        action_approve(call_id=call.pk, last_message_id=form["last_seen"], actor=actor, note=form["note"])
        return gettext("Approved %s. The reply will be written again with its result.")
    if form["decision"] == "refuse":
        action_refuse(call_id=call.pk, actor=actor, note=form["note"])
        return gettext("Refused %s. The reply will be written again to say so.")
    action_settle(call_id=call.pk, succeeded=form["decision"] == "succeeded", actor=actor, note=form["note"])
    return gettext("Recorded how %s went.")


def _to_the_latest(call: ToolCall) -> HttpResponse:
    draft = draft_pending(call.conversation)
    return redirect("desk_draft", draft.pk) if draft else redirect("desk_conversation", call.conversation_id)
