"""The playground: chat with an agent, or give it a reply to judge, and see every step."""

from uuid import uuid4

from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.navigation import Link
from replyqa.admin.pages.playground.forms import SayForm
from replyqa.admin.pages.playground.steps import exchanges_of
from replyqa.admin.scoping import agent_names, visible
from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_endpoint
from replyqa.conversations.models import Conversation, Message
from replyqa.core.errors import ServiceError
from replyqa.pipeline.playground import playground_chats, playground_say

CHATS_LISTED = 8


@page(ADMINISTRATORS)
def playground(request: HttpRequest) -> HttpResponse:
    agents = {str(pk): pk for pk in agent_names(request)}
    if not agents and "agent" not in request.GET:
        return render_page(request, "playground/no_agent.html", {"title": _("Playground")})
    chosen = agents.get(request.GET.get("agent") or next(iter(agents), ""))
    return _chat(request, get_object_or_404(visible(request, Agent), pk=chosen), None)


@page(ADMINISTRATORS)
def playground_chat(request: HttpRequest, pk: int) -> HttpResponse:
    chat = get_object_or_404(scoped(request, playground_chats(user_of(request))), pk=pk)
    return _chat(request, chat.agent, chat)


def _chat(request: HttpRequest, agent: Agent, chat: Conversation | None) -> HttpResponse:
    user, exchanges = user_of(request), exchanges_of(chat) if chat else []
    initial = {"token": uuid4(), "stage": chat.stage if chat else ""}
    if exchanges:  # Trying one reply after another against the same evidence is the usual way to work.
        initial["evidence"] = exchanges[-1].turn.request.get("evidence")
    form = SayForm(request.POST if request.method == "POST" else None, initial=initial, agent=agent)
    if form.is_valid():
        given = form.cleaned_data
        try:
            turn = playground_say(
                agent=agent,
                user=user,
                chat=chat,
                token=given["token"],
                message=given["message"],
                stage=given.get("stage", ""),
                request={name: given[name] for name in ("draft", "evidence", "requires_human") if given[name]},
            )
        except ServiceError as refusal:
            form.add_error(None, refusal.message)
        else:
            return redirect(reverse("playground_chat", args=[turn.conversation_id], fragment="latest"))
    opening = Message.objects.filter(conversation=OuterRef("pk")).order_by("pk").values("text")[:1]
    chats = playground_chats(user).filter(agent=agent).annotate(opening=Subquery(opening)).order_by("-last_message_at")
    context = {
        "title": _("Playground"),
        "agent": agent,
        "agents": agent_names(request),
        "has_model": agent_endpoint(agent) is not None,
        "chat": chat,
        "chats": chats[:CHATS_LISTED],
        "exchanges": exchanges,
        "form": form,
    }
    return render_page(request, "playground/chat.html", context)


urlpatterns = [
    path("playground/", playground, name="playground"),
    path("playground/<int:pk>/", playground_chat, name="playground_chat"),
]
NAVIGATION = [Link("set_up", 15, _("Playground"), "science", "playground", ADMINISTRATORS)]
