"""Putting drafts in the queue and taking them out. The caller has locked the conversation."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from audit.models import QualityAudit
from replyqa.conversations.models import Conversation, Message, Priority
from replyqa.core.prepared import first, prepared
from replyqa.core.signals import News, announced
from replyqa.review.models import Draft
from replyqa.tools.calls import calls_withdraw
from replyqa.tools.models import ToolCall

# An action that waits for approval goes with its draft. A newer draft takes it over.
ACTIONS_WITHDRAWN_FOR = {
    Draft.Status.RETIRED: ToolCall.Reason.PERSON_ANSWERED,
    Draft.Status.VOIDED: ToolCall.Reason.CRISIS,
}


def draft_pending(conversation: Conversation) -> Draft | None:
    if draft := first(_pending(conversation.pk)):
        draft.conversation = conversation
    return draft


@prepared
def _pending(conversation_id: int) -> QuerySet[Draft]:
    return Draft.objects.filter(conversation=conversation_id, status=Draft.Status.PENDING)


def draft_hold(
    *,
    message: Message,
    text: str,
    case: Mapping[str, Any],
    audit: QualityAudit | None,
    hold_reason: str,
    fallback_reason: str,
    requires_human: bool,
    confidence: float | None,
    priority: Priority,
) -> Draft:
    """Queue a draft. It replaces the one already waiting, and the customer keeps their place in the queue."""
    conversation = message.conversation
    draft = Draft(
        agent_id=conversation.agent_id,
        conversation=conversation,
        message=message,
        text=text,
        case=case,
        audit=audit,
        hold_reason=hold_reason,
        fallback_reason=fallback_reason,
        requires_human=requires_human,
        confidence=confidence,
        priority=priority,
        due_at=priority.deadline(),
    )
    if older := draft_pending(conversation):
        draft.priority = min(draft.priority, older.priority)
        draft.due_at = min(draft.due_at, older.due_at)
        draft.requires_human |= older.requires_human
        for field in ("waiting_since", "holding_sent", "overdue_announced", "claimed_by_id", "claimed_until"):
            setattr(draft, field, getattr(older, field))
        draft_withdraw(conversation, Draft.Status.REPLACED)
    draft.save()
    draft.revisions.create(number=1, text=text, author=Message.Author.AGENT, audit=audit)
    announced.send(News.HELD, conversation=conversation, subject=draft)
    return draft


def draft_revise(draft: Draft, *, text: str, author: str, audit: QualityAudit | None, instruction: str = "") -> None:
    draft.revision += 1
    draft.text = text
    draft.audit = audit
    draft.save(update_fields=["revision", "text", "audit"])
    draft.revisions.create(number=draft.revision, text=text, author=author, audit=audit, instruction=instruction)


def draft_withdraw(conversation: Conversation, status: Draft.Status, *, by: str = "") -> None:
    """Take the waiting draft, if there is one, out of the queue undecided."""
    conversation.drafts.filter(status=Draft.Status.PENDING).update(
        status=status, decided_by=by, decided_at=timezone.now(), regenerating=False
    )
    if reason := ACTIONS_WITHDRAWN_FOR.get(status):
        calls_withdraw(conversation=conversation, reason=reason)
