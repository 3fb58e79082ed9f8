"""Where a customer's message comes in, from any route or channel. It is stored before anything can fail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit import gate
from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation, Message
from replyqa.conversations.services import conversation_open, message_add
from replyqa.core.errors import Conflict, InvalidInput, ServiceError
from replyqa.core.jobs import job_begin, job_enqueue, job_run
from replyqa.core.leases import Lease
from replyqa.core.logs import logging_turn
from replyqa.core.prepared import first, prepared
from replyqa.delivery.models import Channel, Delivery
from replyqa.delivery.outbox import outbox_acknowledge
from replyqa.pipeline.analysis import turn_analyse
from replyqa.pipeline.answer import turn_answer
from replyqa.pipeline.burst import polling
from replyqa.pipeline.caller import Caller, is_waiting
from replyqa.pipeline.ending import turn_load, turn_lock
from replyqa.pipeline.models import Turn
from replyqa.pipeline.speculation import speculating

ANALYSE_JOB, ANSWER_JOB = "turn.analyse", "turn.answer"


@dataclass(frozen=True, kw_only=True)
class Incoming:
    agent: Agent
    conversation: str
    message: str
    contact: str = ""
    message_id: str = ""
    group: bool = False
    stage: str = ""
    history: Sequence[Mapping[str, str]] = ()
    kind: str = Conversation.Kind.LIVE
    by_channel: bool = False
    # What the bot brings for the reply: `draft`, `confidence`, `requires_human` and `evidence`, each optional.
    # A channel sets `unreadable` on a picture, voice message or file, which then waits for a person.
    request: Mapping[str, Any] = field(default_factory=dict)


def turn_submit(incoming: Incoming, *, caller: Caller | None = None) -> Turn:
    """Run the turn in this thread for a waiting caller. With none, it runs in the background, into the outbox."""
    turn, lease = turn_accept(incoming, caller=caller)
    if caller is None:
        if turn.state == Turn.State.PAUSED:
            _resume(turn, None)
        return turn
    if lease and turn_run(turn, lease, caller) and turn.finished_at:
        return turn  # It ended in this thread, so this is what was committed.
    return turn_await(turn.pk, caller)


@transaction.atomic
def turn_accept(incoming: Incoming, *, caller: Caller | None) -> tuple[Turn, Lease | None]:
    """Store the message. A waiting caller gets the lease of a new turn, to pass to `turn_run` after the commit."""
    turn, is_new = _store(incoming)
    return turn, _start(turn, ANALYSE_JOB, caller) if is_new else None


def turn_run(turn: Turn, lease: Lease, caller: Caller) -> bool:
    """False if it was cut short, when `turn` may hold changes that were rolled back."""
    with logging_turn(turn.uid):
        return job_run(lease, lambda lease: _process(turn, lease, caller))


def _store(incoming: Incoming) -> tuple[Turn, bool]:
    agent = incoming.agent
    conversation, sender, is_new = conversation_open(
        agent=agent,
        external_id=incoming.conversation,
        contact_id=incoming.contact,
        group=incoming.group,
        kind=incoming.kind,
        by_channel=incoming.by_channel,
    )
    if is_new:
        for earlier in incoming.history:
            by_customer = earlier["role"] == "user"
            author = Message.Author.CUSTOMER if by_customer else Message.Author.OUTSIDE
            message_add(
                conversation=conversation,
                author=author,
                text=earlier["content"],
                sender=sender if by_customer else None,
            )
    elif incoming.message_id and (original := _first_turn(conversation, incoming)):
        return original, False
    _stage_set(conversation, incoming.stage)
    message = message_add(
        conversation=conversation,
        author=Message.Author.CUSTOMER,
        text=incoming.message,
        sender=sender,
        external_id=incoming.message_id,
    )
    turn = Turn.objects.create(
        agent=agent,
        agent_version=agent.version,
        mode=agent.mode,
        conversation=conversation,
        message=message,
        is_playground=conversation.is_playground,
        request=dict(incoming.request),
    )
    return turn, True


def _first_turn(conversation: Conversation, incoming: Incoming) -> Turn | None:
    repeated = first(_messages_named(conversation.pk, incoming.message_id))
    if repeated is None:
        return None
    if repeated.text != incoming.message or repeated.author != Message.Author.CUSTOMER:
        raise ServiceError("message_id_reused", _("This id was already used for another message."), field="message_id")
    return turn_load(repeated.turn.pk)


@prepared
def _messages_named(conversation_id: int, external_id: str) -> QuerySet[Message]:
    return Message.objects.exclude(external_id="").filter(conversation=conversation_id, external_id=external_id)


def _stage_set(conversation: Conversation, stage: str) -> None:
    if not stage or stage == conversation.stage:
        return
    playbook = [one.name for one in conversation.agent.stages.all()]
    if playbook and stage not in playbook:
        raise InvalidInput(_("The agent's stages are: %s.") % ", ".join(playbook), field="stage", code="invalid_choice")
    conversation.stage = stage
    conversation.save(update_fields=["stage"])


def _start(turn: Turn, kind: str, caller: Caller | None) -> Lease | None:
    if caller:
        return job_begin(kind, turn.pk)
    job_enqueue(kind, turn.pk)
    return None


def _process(turn: Turn, lease: Lease, caller: Caller) -> None:
    with speculating(turn, caller) as speculation, gate.reading_once():
        turn_analyse(turn, lease, caller)
        if turn.state == Turn.State.DRAFTING:
            turn_answer(turn, lease, caller, speculation)


def _resume(turn: Turn, caller: Caller | None) -> None:
    with transaction.atomic():
        turn_lock(turn)
        if turn.state != Turn.State.PAUSED:
            return
        turn.state = Turn.State.DRAFTING
        turn.save(update_fields=["state"])
        lease = _start(turn, ANSWER_JOB, caller)
    if lease:
        with logging_turn(turn.uid):
            job_run(lease, lambda lease: turn_answer(turn, lease, caller))


def turn_await(turn_id: int, caller: Caller) -> Turn:
    """Return the turn as it was committed, waiting if somebody else is still working on it."""
    for _attempt in polling():
        try:
            turn = turn_load(turn_id)
        except Turn.DoesNotExist:
            raise Conflict("erased", _("The contact was erased while this turn was under way.")) from None
        if turn.state in (Turn.State.DONE, Turn.State.WITH_TOOLS) or not is_waiting(caller):
            break
        if turn.state == Turn.State.PAUSED:
            _resume(turn, caller)
    delivery = turn.delivery
    uncollected = delivery and delivery.status == Delivery.Status.PENDING and delivery.channel.kind == Channel.API
    if delivery and uncollected and is_waiting(caller):
        outbox_acknowledge(delivery=delivery, inline=True)
    return turn
