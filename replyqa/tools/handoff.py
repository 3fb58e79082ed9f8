"""The built-in tool that puts a conversation in the reviewers' queue."""

from replyqa.conversations.alerts import alert_raise
from replyqa.conversations.models import Alert
from replyqa.tools.models import ActionType, Tool, ToolCall
from replyqa.tools.validators import HANDOFF


def handoff_tool() -> Tool:
    """Declared like any other, and never saved."""
    return Tool(
        name=HANDOFF,
        action=ActionType.HANDOFF,
        description=(
            "Pass this conversation to a human colleague. Call it when the customer asks for a person, or when only a "
            "person can decide. Say that it was passed on only after this has succeeded."
        ),
        parameters={
            "type": "object",
            "properties": {"reason": {"type": "string", "description": "What the colleague must check or decide."}},
        },
    )


def handoff_run(*, call: ToolCall) -> None:
    """Call with the conversation locked. The alert and the record of it commit together."""
    alert_raise(message=call.message, kind=Alert.Kind.HANDOFF)
    call.status, call.result = ToolCall.Status.OK, "The conversation was passed to a human colleague."
    call.save()
