"""The second half of a turn: from a judged message to a reply that is sent or held."""

import logging

from django.db import DatabaseError, transaction

from replyqa.conversations.alerts import alert_raise
from replyqa.conversations.models import Alert
from replyqa.core.jobs import Retry, job_cancel
from replyqa.core.leases import Lease, LeaseLost
from replyqa.delivery.models import Delivery
from replyqa.llm import Cancelled
from replyqa.pipeline import burst
from replyqa.pipeline.actions import actions_await, actions_recheck
from replyqa.pipeline.caller import Caller, is_waiting
from replyqa.pipeline.decision import Circumstances
from replyqa.pipeline.dispatch import turn_dispatch
from replyqa.pipeline.drafting import Drafted, attempts_record, draft_and_gate
from replyqa.pipeline.ending import is_shadow, turn_end, turn_end_with_fixed_reply, turn_lock
from replyqa.pipeline.handover import tools_hand_over
from replyqa.pipeline.models import Outcome, Turn
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.relay import RelayWriter, ToolsRequested
from replyqa.pipeline.risk import has_watch_phrase
from replyqa.pipeline.situation import Situation, burst_verdict, situation_of
from replyqa.pipeline.speculation import Guess, Speculation
from replyqa.pipeline.tool_loop import tools_consult
from replyqa.pipeline.tool_use import ToolUse
from replyqa.pipeline.trace import TRACE_FIELDS, traced
from replyqa.pipeline.writers import BotWriter, Writer
from replyqa.review.drafts import draft_pending
from replyqa.review.models import HoldReason
from replyqa.tools.calls import calls_withdraw
from replyqa.tools.models import ToolCall
from safety.verdict import BoundaryAction, Verdict

logger = logging.getLogger(__name__)


def turn_answer(turn: Turn, lease: Lease, caller: Caller | None = None, speculation: Speculation | None = None) -> None:
    if not burst.is_alone(turn):
        with burst.settled(turn, lease):
            if turn.state == Turn.State.DONE:
                return None
    covered = burst.covered_by(turn)
    verdict = burst_verdict([*covered, turn])
    if verdict.boundary_action is BoundaryAction.REFUSE or turn.conversation.taken_over_by:
        return _end_undrafted(turn, lease, verdict, caller)
    given = Circumstances(turn.mode, verdict, watch_phrase=any(map(has_watch_phrase, [*covered, turn])))
    guess = speculation.take(turn, covered, verdict) if speculation else None
    try:
        situation, drafted = _draft(turn, lease, covered, given, caller, guess)
    except Cancelled:
        return _pause(turn, lease)
    except ToolsRequested as requested:
        return tools_hand_over(turn, lease, requested.situation, requested.answer, given)
    with burst.settled(turn, lease):
        audit = attempts_record(turn.message, drafted)
        if turn.state == Turn.State.DONE:
            return turn.save(update_fields=TRACE_FIELDS)
        turn.audit = audit
        bare_case = {"messages": [{"role": "user", "content": turn.message.text}]}
        turn_dispatch(
            turn,
            drafted,
            actions_recheck(turn, situation, given),
            case=situation.case if situation else bare_case,
            at_risk=bool(situation and (situation.plan.at_risk or situation.plan.high_intent)),
            inline=is_waiting(caller),
        )
        lease.finish()
    return None


def _draft(
    turn: Turn, lease: Lease, covered: list[Turn], given: Circumstances, caller: Caller | None, guess: Guess | None
) -> tuple[Situation | None, Drafted]:
    situation = None
    try:
        providers = Providers(turn, cancel=caller.gone if caller else None)
        with traced(turn, "plan") as step:
            situation = guess.situation if guess else situation_of(turn, covered=covered)
            step.details = {"scenario": str(situation.plan.scenario), "evidence": len(situation.case["evidence"])}
        situation = actions_await(turn, situation)
        writer = guess.writer(providers) if guess else _writer_brought(providers, caller)
        if writer is None:
            situation, writer = tools_consult(ToolUse(turn, lease, given, situation.since), situation, providers)
        return situation, draft_and_gate(turn, situation, writer, may_rewrite=not is_shadow(turn))
    except (Cancelled, DatabaseError, LeaseLost, Retry, ToolsRequested):
        raise
    except Exception:
        logger.exception("Drafting failed on turn %s, which is held for a person", turn.uid)
        return situation, Drafted(error="internal")


def _writer_brought(providers: Providers, caller: Caller | None) -> Writer | None:
    """None leaves the reply to the agent's own model and tools."""
    if caller and caller.writer:
        return caller.writer
    if "chat" in providers.turn.request:
        return RelayWriter(providers)
    return BotWriter(providers) if "draft" in providers.turn.request else None


def _end_undrafted(turn: Turn, lease: Lease, verdict: Verdict, caller: Caller | None) -> None:
    with burst.settled(turn, lease):
        if turn.state == Turn.State.DONE:
            return
        if not draft_pending(turn.conversation):
            calls_withdraw(conversation=turn.conversation, reason=ToolCall.Reason.NO_DRAFT)
        if verdict.boundary_action is BoundaryAction.REFUSE:
            key, inline = f"refuse_{verdict.category}", is_waiting(caller)
            turn_end_with_fixed_reply(turn, Outcome.REFUSED, key, Delivery.Purpose.REFUSAL, inline=inline)
        else:
            alert_raise(message=turn.message, kind=Alert.Kind.CUSTOMER_WAITING)
            turn.hold_reason = HoldReason.TAKEN_OVER
            turn_end(turn, Outcome.HELD)


@transaction.atomic
def _pause(turn: Turn, lease: Lease) -> None:
    """Nobody is waiting for the reply. A repeat of the request, or the customer's next message, takes it up again."""
    turn_lock(turn)
    lease.confirm()
    if turn.state == Turn.State.DRAFTING:
        turn.state = Turn.State.PAUSED
    turn.save(update_fields=["state", *TRACE_FIELDS])
    job_cancel(lease.kind, lease.subject)
