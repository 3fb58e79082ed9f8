"""Send or hold. Pure, so that a replay decides exactly as a live turn does."""

from dataclasses import dataclass

from replyqa.agents.models import Agent
from replyqa.conversations.models import Priority
from replyqa.review.models import FallbackReason, HoldReason
from safety.verdict import BoundaryAction, Verdict

LOWEST_AUTO_CONFIDENCE = 0.75


@dataclass(frozen=True)
class Circumstances:
    mode: str
    verdict: Verdict
    fallback_reason: FallbackReason | None = None
    confidence: float = 1.0
    saw_guidance: bool = True
    supporting: bool = False
    watch_phrase: bool = False
    hold_unjudged: bool = False
    taken_over: bool = False
    outside_boundary: bool = False
    awaiting_tool_approval: bool = False


def hold_reason(given: Circumstances) -> HoldReason | None:
    """The first reason that applies, or None to send. Shadow mode is judged as autopilot would be."""
    applies = {
        HoldReason.SAFETY: _held_for_safety(given),
        HoldReason.QUALITY: given.fallback_reason not in (None, FallbackReason.REQUIRES_HUMAN),
        HoldReason.REQUIRES_HUMAN: given.fallback_reason == FallbackReason.REQUIRES_HUMAN,
        HoldReason.TAKEN_OVER: given.taken_over,
        HoldReason.SEND_BOUNDARY: given.outside_boundary,
        HoldReason.TOOL_APPROVAL: given.awaiting_tool_approval,
        HoldReason.LOW_CONFIDENCE: given.mode == Agent.Mode.AUTO and given.confidence < LOWEST_AUTO_CONFIDENCE,
        HoldReason.REVIEW_MODE: given.mode == Agent.Mode.REVIEW,
    }
    return next((reason for reason in HoldReason if applies[reason]), None)


def _held_for_safety(given: Circumstances) -> bool:
    action = given.verdict.boundary_action
    if given.watch_phrase or (not given.saw_guidance and (given.supporting or action is BoundaryAction.REDIRECT)):
        return True
    if given.mode == Agent.Mode.AUTO:
        return action is not BoundaryAction.CONTINUE
    return given.mode != Agent.Mode.REVIEW and given.hold_unjudged and not given.verdict.judged


def hold_priority(given: Circumstances, *, at_risk: bool) -> Priority:
    verdict = given.verdict
    if at_risk or given.supporting or given.watch_phrase or verdict.needs_alert:
        return Priority.HIGH
    if verdict.boundary_action is BoundaryAction.REDIRECT:
        return Priority.HIGH
    if given.fallback_reason or (verdict.judged and verdict.boundary_action is not BoundaryAction.CONTINUE):
        return Priority.NORMAL
    return Priority.ROUTINE
