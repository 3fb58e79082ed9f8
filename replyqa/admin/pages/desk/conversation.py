"""A conversation's own screen."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from replyqa.admin.access import DECIDERS, EVERYONE, has_role, page, scoped
from replyqa.admin.pages.desk.inputs import number_in
from replyqa.admin.pages.desk.screen import render_screen
from replyqa.admin.pages.desk.speaking import speak
from replyqa.admin.pages.desk.transcript import transcript_of
from replyqa.admin.panels import Subject
from replyqa.conversations.models import Conversation, Message
from replyqa.core.errors import ServiceError


def _conversation(request: HttpRequest, pk: int) -> Conversation:
    return get_object_or_404(scoped(request, Conversation.objects.select_related("agent", "contact")), pk=pk)


@page(EVERYONE)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    return _screen(request, pk, {})


def _screen(request: HttpRequest, pk: int, more: dict[str, Any]) -> HttpResponse:
    conversation, around = _conversation(request, pk), number_in(request.GET, "message")
    transcript = transcript_of(conversation, around=around)
    customers = [message for message in transcript.messages if message.author == Message.Author.CUSTOMER]
    focus = next((message for message in reversed(customers) if not around or message.pk <= around), None)
    subject = Subject(conversation, transcript.messages, focus)
    context = {"title": _("Conversation"), "may_close_items": has_role(request, DECIDERS)}
    return render_screen(request, "conversation", subject, transcript, context | more)


@page(DECIDERS)
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    conversation = _conversation(request, pk)
    try:
        if request.method == "POST" and (unused := speak(request, conversation)):
            return _screen(request, pk, {"typed": unused})
    except ServiceError as refusal:
        return _screen(request, pk, {"refusal": refusal, "typed": request.POST})
    return redirect("desk_conversation", pk)
