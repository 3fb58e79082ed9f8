"""Handing a model's tool calls to the caller who runs them."""

from dataclasses import replace

from audit import gate
from audit.models import QualityAudit
from replyqa import llm
from replyqa.conversations.models import Message
from replyqa.conversations.services import message_audit
from replyqa.core.jobs import job_cancel
from replyqa.core.leases import Lease
from replyqa.delivery.boundaries import BoundaryRefused
from replyqa.delivery.models import Delivery
from replyqa.delivery.outbox import GateRefused, outbox_put
from replyqa.pipeline import burst
from replyqa.pipeline.chat import loop_digest
from replyqa.pipeline.decision import Circumstances, hold_reason
from replyqa.pipeline.ending import is_shadow
from replyqa.pipeline.models import Turn
from replyqa.pipeline.relay import round_answer
from replyqa.pipeline.situation import Situation
from replyqa.pipeline.trace import TRACE_FIELDS
from replyqa.review.drafts import draft_pending


def tools_hand_over(turn: Turn, lease: Lease, situation: Situation, answer: llm.Answer, given: Circumstances) -> None:
    """The turn then waits for their results. Text beside the calls goes too if a reply could, and is dropped if not."""
    case = situation.case | {"reply": answer.text}
    verdict = gate.verify(case, situation.policy) if answer.text else None
    with burst.settled(turn, lease):
        if turn.state != Turn.State.DONE:
            text = ""
            if verdict:
                audit = message_audit(turn.message, case=case, verdict=verdict, purpose=QualityAudit.Purpose.DRAFT)
                text = _interim_send(turn, audit, given)
            chat = turn.request["chat"]
            waits_for = loop_digest(chat["scope"], chat["messages"], answer.tool_calls)
            round_answer(turn, answer, approved_text=text, next_digest=waits_for)
            turn.state = Turn.State.WITH_TOOLS
        turn.save(update_fields=["state", *TRACE_FIELDS])
        job_cancel(lease.kind, lease.subject)


def _interim_send(turn: Turn, audit: QualityAudit, given: Circumstances) -> str:
    conversation, agent = turn.conversation, turn.agent
    given = replace(
        given, mode=agent.mode, hold_unjudged=agent.hold_unjudged, taken_over=bool(conversation.taken_over_by)
    )
    waiting = draft_pending(conversation)
    if is_shadow(turn) or hold_reason(given) or audit.case["requires_human"] or (waiting and waiting.requires_human):
        return ""
    try:
        delivery = outbox_put(
            conversation=conversation,
            text=audit.reply,
            author=Message.Author.AGENT,
            purpose=Delivery.Purpose.INTERIM,
            audit=audit,
            inline=True,
        )
    except (GateRefused, BoundaryRefused):
        return ""
    return delivery.message.text
