"""Chat completion requests. A tool loop makes several for one customer message, and they are rounds of one turn."""

import uuid
from dataclasses import dataclass, replace
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from replyqa.conversations.models import Message
from replyqa.conversations.services import message_add
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.chat import Json, digest, latest_words, loop_digest, text_of
from replyqa.pipeline.ending import is_shadow, turn_load, turn_lock
from replyqa.pipeline.intake import Incoming, turn_accept, turn_await, turn_run
from replyqa.pipeline.models import Round, Turn
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.relay import relay, round_answer
from replyqa.pipeline.trace import Step

RETRIES_END_AFTER = timedelta(hours=1)
STORED_HISTORY = 40


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    incoming: Incoming  # Its `conversation` is empty when the caller named none, and its `message` is not used.
    messages: list[Json]
    tools: list[Json]
    options: Json
    is_retry: bool = False

    @property
    def scope(self) -> str:
        return f"{self.incoming.agent.pk}/{self.incoming.conversation}/{self.incoming.contact}"

    @property
    def digest(self) -> str:
        return digest(self.scope, self.incoming.message_id, self.messages, self.tools, self.options)

    @property
    def brings_results(self) -> bool:
        return bool(self.messages[-1]["role"] == "tool")


def round_submit(request: ChatRequest, *, caller: Caller) -> tuple[Turn, Json | None]:
    """Returns the turn as it then stands, and the provider's answer to this request if there is one."""
    lease = None
    with transaction.atomic():
        this = (request.is_retry and _repeated(request)) or _continued(request)
        if this is None:
            turn, lease = turn_accept(_incoming(request), caller=caller)
            this = _round_add(turn, request) if lease else turn.rounds.earliest("pk")
    if lease:
        turn_run(turn, lease, caller)
    # A repeat of an earlier round must not wait for, or take up, a later one.
    turn = turn_load(this.turn_id) if this.next_digest else turn_await(this.turn_id, caller)
    this.refresh_from_db(fields=["answer"])
    if is_shadow(turn):
        _pass_through(turn, this, request, caller)
    return turn, this.answer


def _repeated(request: ChatRequest) -> Round | None:
    return _recent().filter(digest=request.digest).order_by("pk").last()


def _continued(request: ChatRequest) -> Round | None:
    """The next round of the turn that asked for these tool results."""
    calls = next((one["tool_calls"] for one in request.messages[::-1] if one.get("tool_calls")), None)
    if not (request.brings_results and calls):
        return None
    asked = Round.objects.filter(next_digest=loop_digest(request.scope, request.messages, calls))
    for earlier in asked.filter(turn__state=Turn.State.WITH_TOOLS).order_by("-pk"):
        turn = turn_load(earlier.turn_id)
        turn_lock(turn)
        if turn.state == Turn.State.WITH_TOOLS and turn.rounds.latest("pk") == earlier:
            turn.state = Turn.State.PAUSED
            return _round_add(turn, request)
    if repeated := _repeated(request):
        return repeated
    # The turn ended while the tools ran: in a crisis, say. Without a conversation id, it may be somebody else's.
    ended = asked.filter(turn__state=Turn.State.DONE).order_by("pk").last()
    if ended and (request.incoming.conversation or is_shadow(ended.turn)):
        return _round_add(turn_load(ended.turn_id), request)
    return None


def _recent() -> QuerySet[Round]:
    return Round.objects.filter(created_at__gt=timezone.now() - RETRIES_END_AFTER)


def _incoming(request: ChatRequest) -> Incoming:
    start, words = latest_words(request.messages)
    spoken = [one for one in request.messages[:start] if one["role"] in ("user", "assistant") and text_of(one)]
    return replace(
        request.incoming,
        # Never the history: two customers who have said the same things are still two customers.
        conversation=request.incoming.conversation or f"chat-{uuid.uuid4().hex}",
        message=words,
        history=[
            {"role": one["role"], "content": text_of(one)[:MESSAGE_CHARACTERS]} for one in spoken[-STORED_HISTORY:]
        ],
        request={} if words.strip() else {"unreadable": True},
    )


def _round_add(turn: Turn, request: ChatRequest) -> Round:
    this = turn.rounds.create(digest=request.digest)
    chat = {"messages": request.messages, "tools": request.tools, "options": request.options}
    turn.request = turn.request | {"chat": chat | {"round": this.pk, "scope": request.scope}}
    turn.save(update_fields=["request", "state"])
    return this


def _pass_through(turn: Turn, this: Round, request: ChatRequest, caller: Caller) -> None:
    """In shadow mode the caller gets the provider's answer even where the turn would have drafted nothing."""
    if this.answer is None:
        answer = relay(Providers(turn, cancel=caller.gone), Step("relay"))
        waits_for = loop_digest(request.scope, request.messages, answer.tool_calls) if answer.tool_calls else ""
        round_answer(turn, answer, next_digest=waits_for)
        this.refresh_from_db(fields=["answer"])
    if this.answer and (text := text_of(this.answer["message"])):
        with transaction.atomic():
            turn_lock(turn)
            said = f"round:{this.pk}"
            if not turn.conversation.messages.filter(external_id=said).exists():
                message_add(conversation=turn.conversation, author=Message.Author.OUTSIDE, text=text, external_id=said)
