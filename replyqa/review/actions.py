"""What a reviewer can do with an action: approve it, refuse it, or say how one with no result went."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Action, Actor, action, event_record
from replyqa.agents.models import Agent
from replyqa.conversations.models import Alert, Message
from replyqa.conversations.selectors import customer_wrote_since
from replyqa.conversations.services import conversation_lock, conversation_require_seen, text_required
from replyqa.core.errors import Conflict, ServiceError
from replyqa.core.jobs import Retry, job_enqueue
from replyqa.core.leases import Lease
from replyqa.review.drafts import draft_pending
from replyqa.tools.calls import call_expire, call_run, call_start, call_withdraw
from replyqa.tools.evidence import call_evidence
from replyqa.tools.models import ToolCall
from replyqa.tools.validators import arguments_fault

Status, Reason = ToolCall.Status, ToolCall.Reason

APPROVED = action("tool_call.approved", _("Approved an action"))
REFUSED = action("tool_call.refused", _("Refused an action"))
SETTLED = action("tool_call.settled", _("Recorded how an action went"))

RUN_JOB, WRITE_AGAIN_JOB = "tool_call.run", "draft.after_action"


@transaction.atomic
def action_approve(*, call_id: int, last_message_id: int, actor: Actor, note: str = "") -> None:
    """Run it in the background. `last_message_id` is the last message that the reviewer saw."""
    call = _locked(call_id, expected=Status.WAITING)
    conversation_require_seen(call.conversation, last_message_id)
    if obstacle := _obstacle(call):
        raise ServiceError("action_cannot_run", str(obstacle.label), details={"reason": obstacle.value})
    call.approved_at_message = call.conversation.messages.latest("pk").pk
    _decide(call, Status.APPROVED, APPROVED, actor, note)
    job_enqueue(RUN_JOB, call.pk)


@transaction.atomic
def action_refuse(*, call_id: int, actor: Actor, note: str = "") -> None:
    call = _locked(call_id, expected=Status.WAITING)
    _decide(call, Status.REFUSED, REFUSED, actor, note)
    _draft_catch_up(call)


@transaction.atomic
def action_settle(*, call_id: int, succeeded: bool, actor: Actor, note: str = "") -> None:
    """Record what a person found in the other system. Nothing is sent to the tool."""
    call = _locked(call_id, expected=Status.UNKNOWN)
    call.reason = Reason.CHECKED
    call.result = f"A colleague checked, and it {'went' if succeeded else 'did not go'} through."
    _decide(call, Status.OK if succeeded else Status.ERROR, SETTLED, actor, note)
    conversation = call.conversation
    if not conversation.tool_calls.filter(status=Status.UNKNOWN).exists():
        conversation.alerts.filter(kind=Alert.Kind.ACTION_UNKNOWN, status=Alert.Status.OPEN).update(
            status=Alert.Status.CLOSED, decided_by=actor.name, decided_at=timezone.now()
        )
    _draft_catch_up(call)


def action_run(call_id: int, lease: Lease) -> None:
    """Make an approved call. After a crash it finds the call started, and only waits to give it up."""
    with transaction.atomic():
        call = _locked(call_id)
        lease.confirm()
        starts = call.status == Status.APPROVED and _start(call)
    if starts and call.tool:
        call_run(call=call, tool=call.tool)
    call_expire(call=call)
    if call.status in (Status.APPROVED, Status.RUNNING):
        raise Retry(1)
    if call.status != Status.WAITING:
        with transaction.atomic():
            call = _locked(call_id)
            lease.confirm()
            _draft_catch_up(call)


def _start(call: ToolCall) -> bool:
    later = call.conversation.messages.filter(author=Message.Author.CUSTOMER, pk__gt=call.message_id)
    if obstacle := _obstacle(call):
        call_withdraw(call=call, reason=obstacle)
    elif customer_wrote_since(call.conversation, call.approved_at_message or 0):
        call.status, call.reason, call.decided_by, call.decided_at = Status.WAITING, Reason.CUSTOMER_WROTE, "", None
        call.save()
    elif call.tool and not later.filter(assessment=None).exists():
        call_start(call=call, tool=call.tool)
    return call.status == Status.RUNNING


def _obstacle(call: ToolCall) -> ToolCall.Reason | None:
    tool = call.tool
    if call.conversation.is_supporting:
        return Reason.CRISIS
    if call.conversation.agent.mode == Agent.Mode.SHADOW:
        return Reason.NOT_LIVE
    as_asked = tool and tool.enabled and (tool.name, tool.action) == (call.name, call.action)
    if not (tool and as_asked) or arguments_fault(call.arguments, tool.parameters, tool.url):
        return Reason.TOOL_CHANGED
    return None


def _locked(call_id: int, *, expected: str = "") -> ToolCall:
    conversation = conversation_lock(ToolCall.objects.values_list("conversation", flat=True).get(pk=call_id))
    call = conversation.tool_calls.select_related("tool", "contact", "agent").get(pk=call_id)
    if expected and call.status != expected:
        problem = gettext("This action has moved on: %s.") % call.get_status_display()
        raise Conflict("action_decided", problem, details={"status": call.status, "decided_by": call.decided_by})
    return call


def _decide(call: ToolCall, status: str, done: Action, actor: Actor, note: str = "") -> None:
    call.status, call.decided_by, call.decided_at = status, actor.name, timezone.now()
    call.decision_note = note.strip() and text_required(note, field="note")
    call.save()
    event_record(done, actor=actor, target=call, agent_key=call.agent_id, tool=call.name, status=status)


def _draft_catch_up(call: ToolCall) -> None:
    """Give the waiting draft the call's true result, and have it written again once no action is left to decide."""
    if not (draft := draft_pending(call.conversation)):
        return
    fresh, evidence = call_evidence(call), draft.case.get("evidence", [])
    draft.case["evidence"] = [*(item for item in evidence if item.get("tool_call") != fresh["tool_call"]), fresh]
    draft.requires_human |= call.status == Status.UNKNOWN
    if not call.conversation.tool_calls.filter(status__in=ToolCall.UNFINISHED).exclude(action="").exists():
        draft.regenerating, draft.instruction, draft.regeneration_error = True, "", ""
        job_enqueue(WRITE_AGAIN_JOB, draft.pk)
    draft.save()
