"""The ways a turn ends that need no draft. The caller has locked the conversation."""

import logging
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_fixed_reply
from replyqa.conversations.models import Message
from replyqa.conversations.services import conversation_lock, message_add
from replyqa.core.prepared import only, prepared
from replyqa.core.signals import turns_updated
from replyqa.delivery.boundaries import BoundaryRefused
from replyqa.delivery.models import Delivery
from replyqa.delivery.outbox import outbox_put
from replyqa.pipeline.models import Outcome, Turn
from replyqa.review.models import HoldReason

logger = logging.getLogger(__name__)

# Writing these again would rewrite their indexes too.
SET_ON_ARRIVAL = {"id", "uid", "agent", "conversation", "message", "is_playground", "request", "created_at"}
RESULT_FIELDS = [field.name for field in Turn._meta.fields if field.name not in SET_ON_ARRIVAL]


def turn_load(turn_id: int) -> Turn:
    turn = only(_turns_with(turn_id), Turn)
    turn.agent, turn.message.conversation = turn.conversation.agent, turn.conversation
    return turn


@prepared
def _turns_with(turn_id: int) -> QuerySet[Turn]:
    related = ("conversation__agent__provider", "conversation__contact", "message__sender", "message__assessment")
    return Turn.objects.select_related(*related, "audit", "delivery__message").filter(pk=turn_id)


def turn_reload(turn: Turn) -> None:
    turn.refresh_from_db()
    turn.agent, turn.message.conversation = turn.conversation.agent, turn.conversation


def turn_lock(turn: Turn) -> None:
    """Lock the turn's conversation, and catch up with what others did to both meanwhile."""
    turn.conversation = turn.message.conversation = conversation_lock(turn.conversation_id)
    turn.agent = turn.conversation.agent
    turn.state, turn.superseded_by_id = only(_standing(turn.pk), Turn)


@prepared
def _standing(turn_id: int) -> QuerySet[Turn, Any]:
    return Turn.objects.filter(pk=turn_id).values_list("state", "superseded_by")


def is_shadow(turn: Turn) -> bool:
    return Agent.Mode.SHADOW in (turn.mode, turn.agent.mode)


def turn_end(turn: Turn, outcome: Outcome) -> None:
    if is_shadow(turn):
        turn.shadow_outcome, outcome = outcome, Outcome.SHADOW
        if draft := turn.request.get("draft"):
            # The live bot sends it, so the next turn is judged as following it.
            message_add(conversation=turn.conversation, author=Message.Author.OUTSIDE, text=draft)
    turn.state, turn.outcome, turn.finished_at = Turn.State.DONE, outcome, timezone.now()
    turn.save(update_fields=RESULT_FIELDS)
    milliseconds = round((turn.finished_at - turn.created_at).total_seconds() * 1000)
    figures = {name: getattr(turn, name) for name in ("outcome", "hold_reason", "safety_source", "model_milliseconds")}
    logger.info("Turn ended", extra={"fields": {"agent": turn.agent.slug, "milliseconds": milliseconds, **figures}})


def turn_end_with_fixed_reply(turn: Turn, outcome: Outcome, key: str, purpose: str, *, inline: bool) -> None:
    if not is_shadow(turn):
        turn.delivery = fixed_reply_send(turn, key, purpose, inline=inline)
        if turn.delivery is None and not turn.hold_reason:
            turn.hold_reason = HoldReason.SEND_BOUNDARY
    turn_end(turn, outcome)


def fixed_reply_send(turn: Turn, key: str, purpose: str, *, inline: bool) -> Delivery | None:
    """None when a send boundary stops it."""
    conversation = turn.conversation
    try:
        return outbox_put(
            conversation=conversation,
            text=agent_fixed_reply(turn.agent, key, conversation.language),
            author=Message.Author.FIXED,
            purpose=purpose,
            in_reply_to=turn.message,
            inline=inline,
        )
    except BoundaryRefused:
        return None


def turns_supersede(turn_ids: Iterable[int], *, by: int) -> None:
    """End these turns: the reply to `by` answers them too. One that is being analysed ends when that is done."""
    turn_ids = list(turn_ids)
    Turn.objects.filter(superseded_by__in=turn_ids).update(superseded_by=by)
    Turn.objects.filter(pk__in=turn_ids).update(superseded_by=by)
    Turn.objects.filter(pk__in=turn_ids).exclude(state=Turn.State.ANALYSING).update(
        state=Turn.State.DONE, outcome=Outcome.SUPERSEDED, finished_at=timezone.now()
    )
    turns_updated.send(Turn, created=Turn.objects.filter(pk__in=turn_ids).values_list("created_at", flat=True))
