"""Ending a turn that has been drafted: send, or hold. The caller has locked the conversation."""

import logging
from dataclasses import replace

from django.db import DatabaseError

from audit.models import QualityAudit
from replyqa.agents.models import Agent
from replyqa.conversations.models import Message, Priority
from replyqa.conversations.services import message_audit
from replyqa.delivery.boundaries import BoundaryRefused, boundary_refusal, channel_of
from replyqa.delivery.models import Channel, Delivery
from replyqa.delivery.outbox import GateRefused, outbox_put
from replyqa.memory.services import memory_request
from replyqa.pipeline.chat import Json
from replyqa.pipeline.decision import Circumstances, hold_priority, hold_reason
from replyqa.pipeline.drafting import Drafted
from replyqa.pipeline.ending import fixed_reply_send, is_shadow, turn_end, turn_end_with_fixed_reply
from replyqa.pipeline.models import Outcome, Turn
from replyqa.review.drafts import draft_hold, draft_pending, draft_withdraw
from replyqa.review.models import Draft, FallbackReason
from replyqa.tools.calls import calls_withdraw
from replyqa.tools.models import ToolCall

logger = logging.getLogger(__name__)


def turn_dispatch(
    turn: Turn, drafted: Drafted, given: Circumstances, *, case: Json, at_risk: bool, inline: bool
) -> None:
    """`given` has what was known when drafting began. What may have changed since is read here."""
    conversation, last, channel = turn.conversation, drafted.last, channel_of(turn.conversation)
    text = last.written.text if last else turn.request.get("draft", "")
    waiting = None if is_shadow(turn) else draft_pending(conversation)
    inherited = FallbackReason.REQUIRES_HUMAN if waiting and waiting.requires_human else None
    given = replace(
        given,
        mode=Agent.Mode.SHADOW if is_shadow(turn) else turn.agent.mode,
        hold_unjudged=turn.agent.hold_unjudged,
        fallback_reason=drafted.fallback_reason or given.fallback_reason or inherited,
        confidence=last.written.confidence if last else 0,
        saw_guidance=last.written.saw_guidance if last else True,
        supporting=conversation.is_supporting,
        taken_over=bool(conversation.taken_over_by),
        outside_boundary=boundary_refusal(conversation, text, channel) is not None,
    )
    turn.rewrite_count = max(len(drafted.attempts) - 1, 0)
    turn.confidence = last.written.confidence if last else None
    if hold_reason(given) is None:
        if not text.strip():
            return turn_end(turn, Outcome.SILENT)
        if not is_shadow(turn):
            given = _send(turn, text, channel, given, inline=inline)
    turn.circumstances = [name for name, so in {**vars(given), "person_awaited": bool(inherited)}.items() if so is True]
    turn.hold_reason = hold_reason(given) or ""
    turn.fallback_reason = given.fallback_reason or ""
    turn.requires_human = bool(given.fallback_reason)
    if turn.hold_reason:
        return _hold(
            turn,
            text,
            given,
            case=last.case if last else case,
            priority=hold_priority(given, at_risk=at_risk),
            inline=inline,
        )
    if waiting:
        draft_withdraw(conversation, Draft.Status.REPLACED)
    if turn.delivery:
        memory_request(conversation=conversation)
    return turn_end(turn, Outcome.SENT)


def _send(turn: Turn, text: str, channel: Channel, given: Circumstances, *, inline: bool) -> Circumstances:
    """Returns the circumstances again, changed if the check before sending stopped it."""
    try:
        turn.delivery = outbox_put(
            conversation=turn.conversation,
            text=text,
            author=Message.Author.AGENT,
            purpose=Delivery.Purpose.REPLY,
            in_reply_to=turn.message,
            audit=turn.audit,
            inline=inline,
            channel=channel,
        )
    except GateRefused as refusal:
        purpose = QualityAudit.Purpose.BEFORE_SENDING
        turn.audit = message_audit(turn.message, case=refusal.case, verdict=refusal.verdict, purpose=purpose)
        return replace(given, fallback_reason=FallbackReason.QUALITY_GATE_FAILED)
    except BoundaryRefused:
        return replace(given, outside_boundary=True)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The check before sending raised on turn %s, which is held for a person", turn.uid)
        return replace(given, fallback_reason=FallbackReason.QUALITY_UNAVAILABLE)
    return given


def _hold(turn: Turn, text: str, given: Circumstances, *, case: Json, priority: Priority, inline: bool) -> None:
    if turn.agent.on_hold == Agent.OnHold.FALLBACK and not given.taken_over:
        if given.awaiting_tool_approval:
            calls_withdraw(conversation=turn.conversation, reason=ToolCall.Reason.NO_REVIEWERS)
        key = "support" if given.supporting or given.watch_phrase or given.verdict.needs_alert else "fallback"
        turn_end_with_fixed_reply(turn, Outcome.HELD, key, Delivery.Purpose.FALLBACK, inline=inline)
        return memory_request(conversation=turn.conversation) if turn.delivery else None
    if is_shadow(turn) or turn.is_playground:
        return turn_end(turn, Outcome.HELD)
    turn.draft = draft = draft_hold(
        message=turn.message,
        text=text,
        case={name: value for name, value in case.items() if name != "reply"},
        audit=turn.audit,
        hold_reason=turn.hold_reason,
        fallback_reason=turn.fallback_reason,
        requires_human=turn.requires_human,
        confidence=turn.confidence,
        priority=priority,
    )
    # A chat completion always has an answer.
    if "chat" in turn.request or (turn.agent.send_holding_text and not draft.holding_sent and not given.taken_over):
        turn.delivery = fixed_reply_send(turn, "holding", Delivery.Purpose.HOLDING, inline=inline)
        draft.holding_sent = turn.delivery is not None
        draft.save(update_fields=["holding_sent"])
    return turn_end(turn, Outcome.HELD)
