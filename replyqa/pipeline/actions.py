"""Keeping a reply true to the conversation's actions, which reviewers and other workers change while it is written."""

from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from audit.events import SYSTEM
from replyqa.core.errors import ServiceError
from replyqa.core.jobs import Retry
from replyqa.core.prepared import prepared
from replyqa.delivery.boundaries import boundary_refusal
from replyqa.pipeline import burst
from replyqa.pipeline.decision import Circumstances, hold_reason
from replyqa.pipeline.drafting import Drafted
from replyqa.pipeline.models import Turn
from replyqa.pipeline.situation import Situation, with_calls
from replyqa.review.decisions import draft_approve
from replyqa.review.models import Draft, HoldReason
from replyqa.tools.calls import call_expire
from replyqa.tools.evidence import calls_known
from replyqa.tools.models import ToolCall


def actions_await(turn: Turn, situation: Situation) -> Situation:
    """Wait until each action under way has ended or been given up, so that the reply can say how it went."""
    for _ in burst.polling():
        running = [call for call in situation.calls if call.status == ToolCall.Status.RUNNING]
        for call in running:
            call.refresh_from_db()
            call_expire(call=call)
        if not running:
            break
        if all(call.status != ToolCall.Status.RUNNING for call in running):
            return with_calls(situation, calls_known(turn.message, since=situation.since))
    return situation


def actions_recheck(turn: Turn, situation: Situation | None, given: Circumstances) -> Circumstances:
    """Call with the conversation locked. If an action has moved on since the reply was written, it is written again."""
    known = {call.pk: call.status for call in situation.calls} if situation else {}
    now = _actions(turn.conversation_id)
    if any(known.get(pk, status) != status for pk, status in now):
        raise Retry(0)
    return replace(given, awaiting_tool_approval=any(status in ToolCall.UNFINISHED for _, status in now))


@prepared
def _actions(conversation_id: int) -> QuerySet[ToolCall, Any]:
    return ToolCall.objects.filter(conversation=conversation_id).exclude(action="").values_list("pk", "status")


def draft_release(turn: Turn, draft: Draft, drafted: Drafted, given: Circumstances) -> None:
    """Send a draft that waited only for its action, if the agent's mode would. Call with the conversation locked."""
    conversation, last = turn.conversation, drafted.last
    if draft.hold_reason != HoldReason.TOOL_APPROVAL or last is None:
        return
    given = replace(
        given,
        mode=turn.agent.mode,
        hold_unjudged=turn.agent.hold_unjudged,
        fallback_reason=drafted.fallback_reason,
        confidence=last.written.confidence,
        supporting=conversation.is_supporting,
        taken_over=bool(conversation.taken_over_by),
        outside_boundary=boundary_refusal(conversation, draft.text) is not None,
    )
    if reason := hold_reason(given):
        draft.hold_reason, draft.fallback_reason = reason, given.fallback_reason or ""
        draft.requires_human |= bool(given.fallback_reason)
        draft.save(update_fields=["hold_reason", "fallback_reason", "requires_human"])
    # A turn that is still open will answer for this one.
    elif not draft.requires_human and not conversation.turns.filter(state__in=burst.OPEN_STATES).exists():
        try:
            draft_approve(draft_id=draft.pk, revision=draft.revision, actor=SYSTEM)
        except ServiceError:
            return  # It stays in the queue, where a reviewer meets the same refusal.
