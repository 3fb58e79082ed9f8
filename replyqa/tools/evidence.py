"""Calls as the gate and the model are told of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Max, Q, QuerySet

from replyqa.conversations.models import Conversation, Message
from replyqa.core.prepared import prepared
from replyqa.tools.models import ToolCall

Status, Reason = ToolCall.Status, ToolCall.Reason
Json = dict[str, Any]

REMEMBERED_ACTIONS = 20
# What happened, or may yet. A failure that the customer has been told of is history.
LASTING = (Status.OK, Status.UNKNOWN, *ToolCall.UNFINISHED)

# The gate's status and the words for each call that has no answer to show. They may reach a customer, so none
# holds a setting, an address or a reviewer's note.
WITHOUT_AN_ANSWER: dict[str, tuple[str, str]] = {
    Status.WAITING: ("unknown", "Not done yet: it is waiting for a colleague's approval."),
    Status.APPROVED: ("unknown", "Approved, and not done yet."),
    Status.RUNNING: ("unknown", "Under way, with no result yet."),
    Status.UNKNOWN: ("unknown", "No result came back, so it can't be confirmed whether it went through."),
    Status.REFUSED: ("error", "Not done: a colleague did not approve it."),
    Status.WITHDRAWN: ("error", "Not done: it was withdrawn before it ran."),
    Status.SKIPPED: ("error", "Not done: it can't be done here."),
    Status.ERROR: ("error", "It failed, and gave no result."),
}


def calls_known(message: Message, *, since: int) -> list[ToolCall]:
    """What a reply to this message rests on, oldest first: the calls since message `since`, and earlier actions.

    An earlier look-up is left out, because stock and statuses change.
    """
    found = _calls_up_to(message.conversation_id, message.pk, since)
    answered = last_answered(message.conversation, before=message.pk) if found else 0
    return [
        call
        for call in found
        if (call.action or call.status != Status.RUNNING)
        and (call.message_id >= since or call.message_id > answered or call.status in LASTING)
    ]


@prepared
def _calls_up_to(conversation_id: int, message_id: int, since: int) -> QuerySet[ToolCall]:
    calls = ToolCall.objects.filter(conversation=conversation_id, message_id__lte=message_id)
    calls = calls.exclude(reason=Reason.INVALID_ARGUMENTS)
    actions = calls.exclude(action="").order_by("-pk").values("pk")[:REMEMBERED_ACTIONS]
    return calls.filter(Q(message_id__gte=since) | Q(pk__in=actions)).order_by("pk")


def last_answered(conversation: Conversation, *, before: int) -> int:
    """The id of the last real reply before this message. The customer has not been told of any later call."""
    replies = conversation.messages.filter(pk__lt=before, withdrawn=False)
    real = replies.exclude(author__in=(Message.Author.CUSTOMER, Message.Author.FIXED))
    return real.aggregate(last=Max("pk"))["last"] or 0


def call_evidence(call: ToolCall) -> Json:
    status, words = WITHOUT_AN_ANSWER.get(call.status, (call.status, None))
    kind = {"kind": "action", "action": call.action} if call.action else {"kind": "tool"}
    return kind | {
        "name": call.name,
        "arguments": call.arguments,
        "status": str(status),
        "content": words if call.result is None else call.result,
        "tool_call": str(call.uid),
    }


def evidence_with(evidence: Iterable[Json], calls: Sequence[ToolCall], *, since: int) -> list[Json]:
    """The evidence, with these calls as they now stand in place of any that it had."""
    fresh = [call_evidence(call) | ({"earlier": True} if call.message_id < since else {}) for call in calls]
    return [*(item for item in evidence if "tool_call" not in item), *fresh]
