"""Deciding what becomes of each call that a turn's model asks for, and making it."""

from dataclasses import dataclass, field, replace
from typing import Any

from django.db import transaction

from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation
from replyqa.core.leases import Lease
from replyqa.delivery.boundaries import boundary_refusal
from replyqa.llm import Cancelled
from replyqa.pipeline import burst
from replyqa.pipeline.decision import Circumstances, hold_reason
from replyqa.pipeline.ending import is_shadow, turn_lock
from replyqa.pipeline.models import Turn
from replyqa.review.models import HoldReason
from replyqa.tools.calls import call_run, call_start
from replyqa.tools.handoff import handoff_run
from replyqa.tools.models import Tool, ToolCall
from replyqa.tools.repeats import may_be_a_repeat, same_action
from replyqa.tools.validators import HANDOFF, arguments_fault
from safety.verdict import Source

Status, Reason = ToolCall.Status, ToolCall.Reason


@dataclass
class ToolUse:
    """One run of one turn. A retry, a resumed turn and the last turn of a burst each start another."""

    turn: Turn
    lease: Lease
    given: Circumstances
    since: int  # The first message that this turn answers.
    made: list[int] = field(default_factory=list)

    def call(self, tool: Tool, arguments: Any) -> ToolCall:
        """Returns the call as it ended, which may be an earlier one. Raises Cancelled if the turn was superseded."""
        call = ToolCall(
            agent=self.turn.agent,
            conversation=self.turn.conversation,
            message=self.turn.message,
            contact=self.turn.message.sender or self.turn.conversation.contact,
            tool=tool if tool.pk else None,
            name=tool.name,
            action=tool.action,
            arguments=arguments if isinstance(arguments, dict) else {},
        )
        fault = arguments_fault(arguments, tool.parameters, tool.url)
        # Any later message may be a crisis or a change of mind, so an action waits for their verdicts.
        with burst.settled(self.turn, self.lease) if tool.action else transaction.atomic():
            if not tool.action:
                turn_lock(self.turn)
                self.lease.confirm()
            ended = self.turn.state == Turn.State.DONE
            earlier = None if ended else self._record(call, tool, fault)
        if ended:
            raise Cancelled
        if earlier:
            return earlier
        self.made.append(call.pk)
        if call.status == Status.RUNNING:
            call_run(call=call, tool=tool)
        return call

    def _record(self, call: ToolCall, tool: Tool, fault: str) -> ToolCall | None:
        """Save the call with what is to become of it, or return the earlier one that stands for it."""
        if fault:
            call.result = fault
            _set_aside(call, Status.SKIPPED, Reason.INVALID_ARGUMENTS)
        elif not tool.action:
            call_start(call=call, tool=tool)
        elif is_shadow(self.turn) or self.turn.conversation.kind != Conversation.Kind.LIVE:
            _set_aside(call, Status.SKIPPED, Reason.NOT_LIVE)
        elif self.turn.conversation.is_supporting:
            _set_aside(call, Status.SKIPPED, Reason.CRISIS)
        elif self.turn.conversation.taken_over_by:
            _set_aside(call, Status.SKIPPED, Reason.PERSON_ANSWERED)
        elif tool.name == HANDOFF:
            handoff_run(call=call)
        elif earlier := same_action(call, tool, since=self.since):
            return earlier
        elif not (reason := self._reason_to_ask(call, tool)):
            call_start(call=call, tool=tool)
        elif self.turn.agent.on_hold == Agent.OnHold.FALLBACK:
            _set_aside(call, Status.SKIPPED, Reason.NO_REVIEWERS)
        else:
            _set_aside(call, Status.WAITING, reason)
        return None

    def _reason_to_ask(self, call: ToolCall, tool: Tool) -> str:
        """Why a person must approve this action, if one must."""
        agent, conversation = self.turn.agent, self.turn.conversation
        turns = list(conversation.turns.filter(message_id__gte=self.since).values("safety_source", "message__sender"))
        unjudged = any(one["safety_source"] not in (Source.MODEL, Source.SAMPLE) for one in turns)
        applies = {
            Reason.POSSIBLE_REPEAT: may_be_a_repeat(call, seen=self.made),
            Reason.SAFETY: unjudged or hold_reason(replace(self.given, mode=agent.mode)) is HoldReason.SAFETY,
            Reason.SEVERAL_SENDERS: len({one["message__sender"] for one in turns}) > 1,
            Reason.SEND_BOUNDARY: boundary_refusal(conversation, "") is not None,
            Reason.MARKED: tool.needs_approval,
            Reason.REVIEW_MODE: agent.mode == Agent.Mode.REVIEW,
        }
        return next((reason for reason, holds in applies.items() if holds), "")


def _set_aside(call: ToolCall, status: str, reason: str) -> None:
    call.status, call.reason = status, reason
    call.save()
