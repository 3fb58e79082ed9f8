"""The screen on which an alert is dealt with and closed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import DECIDERS, EVERYONE, page, scoped, user_of
from replyqa.admin.pages.desk import flow
from replyqa.admin.pages.desk.inputs import IdField, number_in, posted
from replyqa.admin.pages.desk.screen import render_screen
from replyqa.admin.pages.desk.speaking import speak
from replyqa.admin.pages.desk.transcript import transcript_of
from replyqa.admin.panels import Subject
from replyqa.conversations.alerts import alert_close
from replyqa.conversations.models import Alert
from replyqa.core.errors import ServiceError
from replyqa.review.queue import item_claim


class ClosingForm(forms.Form):
    raised_by = IdField()
    closing_note = forms.CharField(label=_("Note"), required=False)


def _alert(request: HttpRequest, pk: int) -> Alert:
    related = ("agent", "conversation__contact", "message__assessment", "message__sender", "claimed_by")
    alert = get_object_or_404(scoped(request, Alert.objects.select_related(*related)), pk=pk)
    alert.conversation.agent, alert.message.conversation = alert.agent, alert.conversation
    return alert


@page(EVERYONE)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    return _screen(request, pk, {})


def _screen(request: HttpRequest, pk: int, more: dict[str, Any]) -> HttpResponse:
    alert = _alert(request, pk)
    flow.claim_on_sight(request, alert)
    # A closed alert opens at its message. A page that is already open, and being written in, stays where it is.
    looking_back = alert.decided_at and not more and not flow.is_refresh(request)
    around = alert.message_id if looking_back else number_in(request.GET, "message")
    transcript = transcript_of(alert.conversation, around=around)
    subject = Subject(alert.conversation, transcript.messages, alert.message, alert=alert)
    raised_again = number_in(request.GET, "raised_by") not in (None, alert.message_id)
    context = {"title": gettext("Alert"), "alert": alert, "raised_again": raised_again}
    return render_screen(request, "alert", subject, transcript, context | more)


@page(DECIDERS)
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    alert, user, decision = _alert(request, pk), user_of(request), request.POST.get("decision")
    if request.method != "POST":
        return flow.to_item(request, alert)
    if decision == "skip":
        return flow.skip(request, alert)
    if decision == "claim":
        item_claim(item=alert, user=user, take_over=True)
    if decision in ("claim", "catch_up"):
        return _screen(request, pk, {"typed": request.POST})
    try:
        if decision == "close":
            return _close(request, alert)
        unused = speak(request, alert.conversation)
    except ServiceError as refusal:
        return _screen(request, pk, {"refusal": refusal, "typed": request.POST})
    return _screen(request, pk, {"typed": unused}) if unused else flow.to_item(request, alert)


def _close(request: HttpRequest, alert: Alert) -> HttpResponse:
    form = posted(request, ClosingForm)
    alert.message_id = form["raised_by"]  # As the reviewer saw it: one that was raised again since stays open.
    alert_close(alert=alert, note=form["closing_note"], actor=user_of(request).actor)
    messages.success(request, gettext("Closed the alert about %s.") % alert.conversation.contact)
    return flow.go_on(request)
