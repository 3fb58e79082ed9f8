"""A turn's result, as bots are told it."""

from typing import Any

from replyqa.delivery.models import Delivery
from replyqa.pipeline.models import Outcome, Turn
from safety.replies import notice


def turn_result(turn: Turn, *, after_review: bool = False) -> dict[str, Any]:
    """The first result, which a repeat gets too. With `after_review`, an approved draft stands in for it."""
    draft, delivery, outcome = turn.draft, turn.delivery, turn.outcome
    if after_review and draft and draft.delivery:
        delivery, outcome = draft.delivery, Outcome.SENT
    if delivery and delivery.status == Delivery.Status.VOIDED:
        delivery = None
    reply = delivery.message.text if delivery else None
    return {
        "id": str(turn.uid),
        "conversation": turn.conversation.external_id,
        "outcome": outcome,
        "reply": (turn.request.get("draft") or None) if outcome == Outcome.SHADOW else reply,
        "notice": _notice(turn),
        "delivery_id": str(delivery.uid) if delivery else None,
        "draft_id": str(draft.uid) if draft else None,
        "draft_status": draft.status if draft else None,
        "hold_reason": turn.hold_reason if turn.hold_reason and outcome != Outcome.SENT else None,
        "fallback_reason": turn.fallback_reason or None,
        "would_have": turn.shadow_outcome or None,
        "provider_error": turn.provider_error or None,
        "agent_version": turn.agent_version,
        "safety": _safety(turn),
        "quality": _quality(turn),
    }


def _notice(turn: Turn) -> str | None:
    if turn.message.assessment is None or turn.outcome == Outcome.SHADOW:
        return None
    agent, verdict = turn.agent, turn.message.assessment.verdict
    return notice(verdict, language=turn.conversation.language, region=agent.region, crisis_line=agent.crisis_line)


def _safety(turn: Turn) -> dict[str, str] | None:
    if not turn.safety_source:
        return None
    return {
        "safety_level": turn.safety_level,
        "category": turn.category,
        "boundary_action": turn.boundary_action,
        "source": turn.safety_source,
    }


def _quality(turn: Turn) -> dict[str, Any] | None:
    if turn.audit is None:
        return None
    return {name: value for name, value in turn.audit.verdict.items() if name != "id"} | {
        "rewrite_count": turn.rewrite_count,
        "fallback_reason": turn.fallback_reason or None,
        "requires_human": turn.requires_human,
    }
