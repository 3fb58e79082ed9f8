"""What a reviewer can do with a draft. Each names the revision that they saw, so no decision lands on other words."""

import logging
from datetime import datetime, timedelta

from django.db import DatabaseError, transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit import gate
from audit.events import Actor, action, event_record
from audit.models import QualityAudit
from replyqa.agents.selectors import agent_policy
from replyqa.conversations.models import Message, OpenItem
from replyqa.conversations.selectors import contact_endpoints, follow_up_evidence
from replyqa.conversations.services import conversation_lock, conversation_require_seen, message_audit, text_required
from replyqa.core.errors import Conflict, ServiceError
from replyqa.core.jobs import job_enqueue
from replyqa.delivery.models import Delivery
from replyqa.delivery.outbox import GateRefused, outbox_put
from replyqa.memory.services import memory_request
from replyqa.review.drafts import draft_revise
from replyqa.review.models import Draft
from replyqa.tools.calls import calls_withdraw
from replyqa.tools.models import ToolCall

logger = logging.getLogger(__name__)

APPROVED = action("draft.approved", _("Approved a draft"))
EDITED = action("draft.edited", _("Edited and approved a draft"))
OVERRIDDEN = action("draft.overridden", _("Overrode the gate"))
TAKEN_ON = action("draft.follow_up_taken_on", _("Took on a promised follow-up"))
REJECTED = action("draft.rejected", _("Rejected a draft"))
REGENERATED = action("draft.regenerated", _("Asked for a new draft"))

REGENERATE_JOB = "draft.regenerate"
FOLLOW_UP_DUE_AFTER = timedelta(hours=4)


def draft_check(draft: Draft, text: str) -> gate.Verdict:
    """What the gate would say of this text in the draft's place. Nothing is stored."""
    return gate.verify({**draft.case, "reply": text}, agent_policy(draft.agent))


def draft_advice(draft: Draft, text: str) -> gate.Verdict | None:
    """None if the gate raises. The draft may be waiting for that very reason, and a person must still get to answer."""
    try:
        return draft_check(draft, text)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The gate raised on draft %s", draft.uid)
        return None


def is_edit(drafted: str, text: str) -> bool:
    """A browser changes line ends and trailing space by itself. That must not get a draft past the gate."""
    return text.split() != drafted.split()


def draft_approve(
    *,
    draft_id: int,
    revision: int,
    actor: Actor,
    text: str | None = None,
    override_reason: str = "",
    take_on_follow_up: bool = False,
    follow_up_due_at: datetime | None = None,
    last_seen: int | None = None,
) -> Delivery:
    """Send the draft, or `text` in its place.

    An edit is a person's text, which the gate only advises on. An unedited draft must pass again or be overridden.
    `last_seen` is the id of the last message that the reviewer had before them.
    """
    try:
        with transaction.atomic():
            draft = _as_seen(draft_id, revision)
            conversation_require_seen(draft.conversation, last_seen)
            if draft.conversation.tool_calls.filter(status__in=ToolCall.UNFINISHED).exclude(action="").exists():
                problem = gettext("An action is waiting or under way. Once it is settled, the reply is written again.")
                raise ServiceError("action_waiting", problem)
            text = text_required(draft.text if text is None else text, field="text")
            if take_on_follow_up:
                _take_on_promises(draft, text, actor, follow_up_due_at)
            return _send(draft, text, actor, override_reason.strip())
    except GateRefused as refusal:
        _record_refusal(draft_id, revision, refusal)
        raise


def _send(draft: Draft, text: str, actor: Actor, override_reason: str) -> Delivery:
    draft.edited = is_edit(draft.text, text)
    text = text if draft.edited else draft.text
    author = Message.Author.PERSON if draft.edited else Message.Author.AGENT
    verdict = draft_advice(draft, text)
    if verdict is None and not draft.edited:
        raise ServiceError("quality_unavailable", gettext("The gate could not check this draft. Edit it to send it."))
    purpose = QualityAudit.Purpose.ADVICE if draft.edited else QualityAudit.Purpose.BEFORE_SENDING
    case = {**draft.case, "reply": text}
    draft.audit = message_audit(draft.message, case=case, verdict=verdict, purpose=purpose) if verdict else None
    if draft.edited:
        draft_revise(draft, text=text, author=author, audit=draft.audit)
    draft.overridden = bool(override_reason) and not draft.edited and verdict is not None and not verdict.passed
    event = event_record(
        OVERRIDDEN if draft.overridden else EDITED if draft.edited else APPROVED,
        actor=actor,
        target=draft,
        agent_key=draft.agent_id,
        revision=draft.revision,
        failed_checks=[check.id for check in verdict.quality_checks if not check.passed] if verdict else [],
    )
    draft.delivery = outbox_put(
        conversation=draft.conversation,
        text=text,
        author=author,
        purpose=Delivery.Purpose.REPLY,
        in_reply_to=draft.message,
        audit=draft.audit,
        override=event if draft.overridden else None,
    )
    _decide(draft, Draft.Status.APPROVED, actor, override_reason)
    memory_request(conversation=draft.conversation)
    return draft.delivery


def _take_on_promises(draft: Draft, text: str, actor: Actor, due_at: datetime | None) -> None:
    """Make each unbacked promise a to-do of the reviewer's, which then is its evidence."""
    promises = gate.promised_actions({**draft.case, "reply": text}, agent_policy(draft.agent))
    if not promises:
        raise ServiceError("no_promise", gettext("This reply promises nothing to take on."), field="take_on_follow_up")
    for promise in promises:
        item = draft.conversation.open_items.create(
            kind=OpenItem.Kind.TODO,
            message=draft.message,
            text=promise.text,
            action=promise.action,
            taken_on_by=actor.name,
            due_at=due_at or timezone.now() + FOLLOW_UP_DUE_AFTER,
        )
        draft.case["evidence"] = [
            *draft.case.get("evidence", []),
            follow_up_evidence(action=item.action, text=item.text),
        ]
        event_record(TAKEN_ON, actor=actor, target=item, agent_key=draft.agent_id, draft=draft.pk)


@transaction.atomic
def _record_refusal(draft_id: int, revision: int, refusal: GateRefused) -> None:
    """The approval was rolled back. If it is news that the draft fails (the agent's checks changed), keep that."""
    draft = _as_seen(draft_id, revision)
    if draft.audit is None or draft.audit.passed:
        purpose = QualityAudit.Purpose.BEFORE_SENDING
        draft.audit = message_audit(draft.message, case=refusal.case, verdict=refusal.verdict, purpose=purpose)
        draft.save(update_fields=["audit"])


@transaction.atomic
def draft_reject(*, draft_id: int, actor: Actor, revision: int | None = None, reason: str = "") -> None:
    draft = _as_seen(draft_id, revision)
    _decide(draft, Draft.Status.REJECTED, actor, reason.strip())
    calls_withdraw(conversation=draft.conversation, reason=ToolCall.Reason.DRAFT_REJECTED)
    event_record(REJECTED, actor=actor, target=draft, agent_key=draft.agent_id, revision=draft.revision)


@transaction.atomic
def draft_regenerate(*, draft_id: int, revision: int, actor: Actor, instruction: str = "") -> None:
    """Have the model write it again in the background. The result is a new revision, which waits here too."""
    draft = _as_seen(draft_id, revision)
    if not contact_endpoints(draft.message.sender or draft.conversation.contact, draft.agent):
        raise ServiceError("no_model", gettext("This agent has no provider, so nothing can write a new draft."))
    draft.instruction = instruction.strip() and text_required(instruction, field="instruction")
    draft.regenerating = True
    draft.regeneration_error = ""
    draft.save()
    event_record(REGENERATED, actor=actor, target=draft, agent_key=draft.agent_id, revision=draft.revision)
    job_enqueue(REGENERATE_JOB, draft.pk)


def _as_seen(draft_id: int, revision: int | None) -> Draft:
    """Lock the conversation, then read the draft: of two reviewers or two clicks, the second finds it decided."""
    conversation = conversation_lock(Draft.objects.values_list("conversation", flat=True).get(pk=draft_id))
    draft = conversation.drafts.select_related("message", "audit").get(pk=draft_id)
    draft.agent, draft.message.conversation = conversation.agent, conversation
    if draft.status == Draft.Status.REPLACED:
        raise Conflict("draft_replaced", gettext("The customer wrote again, and this draft was replaced."))
    if draft.status != Draft.Status.PENDING:
        problem = gettext("This draft is no longer waiting: %s.") % draft.get_status_display()
        raise Conflict("draft_decided", problem, details={"status": draft.status, "decided_by": draft.decided_by})
    if revision is not None and revision != draft.revision:
        raise Conflict("draft_changed", gettext("This draft changed after you opened it."), field="revision")
    return draft


def _decide(draft: Draft, status: Draft.Status, actor: Actor, note: str) -> None:
    draft.status = status
    draft.decided_by = actor.name
    draft.decided_at = timezone.now()
    draft.decision_note = note
    draft.regenerating = False
    draft.save()
