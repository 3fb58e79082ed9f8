"""A call's life: started, then finished or given up on; or withdrawn before it starts."""

import time
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.events import SYSTEM, action, event_record
from replyqa.conversations.alerts import alert_raise
from replyqa.conversations.models import Alert, Conversation
from replyqa.conversations.services import conversation_lock
from replyqa.core.jobs import job_cancel, job_enqueue
from replyqa.tools.models import Tool, ToolCall
from replyqa.tools.sending import Result, call_send

Status, Reason = ToolCall.Status, ToolCall.Reason

STARTED = action("tool_call.started", _("Ran an action"))
WITHDRAWN = action("tool_call.withdrawn", _("Withdrew an action that had not run"))

EXPIRE_JOB = "tool_call.expire"
GRACE_SECONDS = 5


def call_start(*, call: ToolCall, tool: Tool) -> None:
    """Call with the conversation locked, commit, and only then `call_run`. A running call is never sent again."""
    patience = tool.timeout + GRACE_SECONDS
    call.status, call.reason = Status.RUNNING, ""
    call.deadline = timezone.now() + timedelta(seconds=patience)
    call.save()
    job_enqueue(EXPIRE_JOB, call.pk, delay=patience)
    if call.action:
        event_record(STARTED, actor=SYSTEM, target=call, agent_key=call.agent_id, tool=call.name)


def call_run(*, call: ToolCall, tool: Tool) -> None:
    """The result is stored whether or not this worker still holds its lease: nobody else can learn it."""
    began = time.perf_counter()
    result = call_send(call, tool)
    with transaction.atomic():
        if _finish(call, result, milliseconds=round((time.perf_counter() - began) * 1000)):
            job_cancel(EXPIRE_JOB, call.pk)


def call_expire(*, call: ToolCall) -> None:
    """Give up on a call whose worker has died."""
    if call.status == Status.RUNNING and call.deadline and call.deadline <= timezone.now():
        with transaction.atomic():
            _finish(call, Result(Status.UNKNOWN if call.action else Status.ERROR, Reason.INTERRUPTED))


def _finish(call: ToolCall, result: Result, milliseconds: int | None = None) -> bool:
    conversation = conversation_lock(call.conversation_id)
    finished = ToolCall.objects.filter(pk=call.pk, status=Status.RUNNING).update(
        status=result.status,
        reason=result.reason,
        result=result.content,
        http_status=result.http_status,
        milliseconds=milliseconds,
    )
    call.refresh_from_db()
    if finished and call.status == Status.UNKNOWN:
        # The turn is held as well, but it may have been superseded, or its agent may have no queue of drafts.
        alert_raise(message=conversation.messages.get(pk=call.message_id), kind=Alert.Kind.ACTION_UNKNOWN)
    return bool(finished)


def call_withdraw(*, call: ToolCall, reason: str) -> None:
    """Call with the conversation locked."""
    call.status, call.reason = Status.WITHDRAWN, reason
    call.save(update_fields=["status", "reason"])
    event_record(WITHDRAWN, actor=SYSTEM, target=call, agent_key=call.agent_id, tool=call.name, reason=reason)


def calls_withdraw(*, conversation: Conversation, reason: str) -> None:
    """Withdraw every action that has not started. Call with the conversation locked."""
    for call in conversation.tool_calls.filter(status__in=ToolCall.NOT_STARTED):
        call_withdraw(call=call, reason=reason)
