"""Telling a new action from one that was already asked for.

A model that is asked twice rarely words its arguments the same way twice, so equal arguments can't be the only test.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from replyqa.tools.evidence import last_answered
from replyqa.tools.models import Tool, ToolCall

Status = ToolCall.Status
DONE = (Status.OK, Status.EMPTY)
UNSETTLED = (Status.UNKNOWN, *ToolCall.UNFINISHED)
REPEATS_WITHIN = timedelta(days=1)


def same_action(call: ToolCall, tool: Tool, *, since: int) -> ToolCall | None:
    """The recorded call that stands for this one, which is then not made. `since` is the turn's first message."""
    stands = Q(message_id__gte=since) | Q(status__in=UNSETTLED) | _done_and_untold(call)
    if not tool.repeatable:
        stands |= Q(status=Status.OK, created_at__gte=timezone.now() - REPEATS_WITHIN)
    earlier = _of_the_same_tool(call).filter(stands).order_by("-pk")
    return next((other for other in earlier if other.arguments == call.arguments), None)


def may_be_a_repeat(call: ToolCall, *, seen: Collection[int]) -> bool:
    """Whether it could be an earlier action in other words. `seen` are the calls that this run of the model made."""
    earlier = _of_the_same_tool(call)
    return earlier.filter(Q(status__in=UNSETTLED) | (_done_and_untold(call) & ~Q(pk__in=seen))).exists()


def _of_the_same_tool(call: ToolCall) -> QuerySet[ToolCall]:
    calls = call.conversation.tool_calls.exclude(action="").exclude(reason=ToolCall.Reason.INVALID_ARGUMENTS)
    return calls.filter(name=call.name, contact=call.contact)


def _done_and_untold(call: ToolCall) -> Q:
    return Q(status__in=DONE, message_id__gt=last_answered(call.conversation, before=call.message_id))
