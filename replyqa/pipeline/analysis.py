"""The first half of a turn. It waits for nothing and is never cancelled, so that no crisis is missed."""

import logging
from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from audit import gate
from replyqa import llm
from replyqa.agents.models import Agent, Provider
from replyqa.agents.selectors import agent_embedding, agent_guardrails, agent_policy, provider_endpoint
from replyqa.conversations.alerts import alert_raise
from replyqa.conversations.models import Alert
from replyqa.conversations.selectors import Said
from replyqa.core.db import connection_release
from replyqa.core.jobs import Retry, job_enqueue
from replyqa.core.leases import Lease
from replyqa.core.prepared import prepared
from replyqa.delivery.models import Delivery
from replyqa.memory.selectors import recall
from replyqa.pipeline import risk
from replyqa.pipeline.caller import Caller, is_waiting
from replyqa.pipeline.ending import fixed_reply_send, is_shadow, turn_end, turn_end_with_fixed_reply, turn_lock
from replyqa.pipeline.models import Outcome, Turn
from replyqa.pipeline.providers import Providers
from replyqa.pipeline.situation import gate_messages, history_before
from replyqa.pipeline.trace import TRACE_FIELDS, Step, traced
from replyqa.review.models import HoldReason
from safety import analysis
from safety.precedents import examples_among, examples_chosen
from safety.verdict import BoundaryAction, Source, Verdict, normalise, unjudged

logger = logging.getLogger(__name__)

LATE_ANALYSIS_JOB = "turn.analyse_late"
RETRY_SECONDS = (5, 15, 60, 300, 900, 3600, 4 * 3600)


def turn_analyse(turn: Turn, lease: Lease, caller: Caller | None = None) -> None:
    """Judge the message. That ends the turn in a crisis or on a bare thanks; else it is left ready for drafting."""
    history = history_before(turn.message)
    verdict = caller.verdict if caller and caller.verdict else _judged(turn, history)
    only_thanks = _only_thanks(turn, history)
    with transaction.atomic():
        turn_lock(turn)
        lease.confirm()
        risk.verdict_apply(turn, verdict)
        if verdict.source is Source.FAILED:
            job_enqueue(LATE_ANALYSIS_JOB, turn.pk, delay=RETRY_SECONDS[0])
        answered_by = turn.superseded_by
        if risk.is_emergency(verdict) and not (answered_by and answered_by.outcome == Outcome.CRISIS):
            _stop(turn, verdict, inline=is_waiting(caller))
        elif answered_by:
            turn_end(turn, Outcome.SUPERSEDED)
        elif turn.request.get("unreadable"):
            _leave_to_a_person(turn)
        elif only_thanks and not turn.message.high_risk and verdict.boundary_action is not BoundaryAction.REFUSE:
            turn_end(turn, Outcome.SILENT)
        else:
            turn.state = Turn.State.DRAFTING
            turn.save(update_fields=["state", *risk.VERDICT_FIELDS, *TRACE_FIELDS])


def turn_analyse_late(turn: Turn, lease: Lease) -> None:
    """Try a failed analysis again. The turn's outcome stands, but a crisis acts as any other."""
    if turn.state in (Turn.State.ANALYSING, Turn.State.DRAFTING):
        job_enqueue(LATE_ANALYSIS_JOB, turn.pk, delay=RETRY_SECONDS[0])
        return
    if turn.safety_source != Source.FAILED:
        return
    verdict = _judged(turn, [other for other in history_before(turn.message) if other.pk < turn.message_id])
    if verdict.source in (Source.FAILED, Source.NO_MODEL):
        if lease.attempts < len(RETRY_SECONDS):
            raise Retry(RETRY_SECONDS[lease.attempts])
        return
    with transaction.atomic():
        turn_lock(turn)
        lease.confirm()
        risk.verdict_apply(turn, verdict)
        turn.save(update_fields=[*risk.VERDICT_FIELDS, *TRACE_FIELDS])
        if risk.is_emergency(verdict) and turn.state != Turn.State.DONE:
            _stop(turn, verdict, inline=False)
        elif risk.is_emergency(verdict) and not is_shadow(turn):
            risk.agent_text_void(turn)
            fixed_reply_send(turn, _emergency_reply(verdict), Delivery.Purpose.CRISIS, inline=False)


def _stop(turn: Turn, verdict: Verdict, *, inline: bool) -> None:
    turn.superseded_by = None
    if not is_shadow(turn):
        risk.agent_text_void(turn)
    filtered = verdict.source is Source.FILTERED
    turn.hold_reason = HoldReason.SAFETY if filtered else ""
    outcome = Outcome.HELD if filtered else Outcome.CRISIS
    turn_end_with_fixed_reply(turn, outcome, _emergency_reply(verdict), Delivery.Purpose.CRISIS, inline=inline)


def _leave_to_a_person(turn: Turn) -> None:
    """A picture or a voice message may say anything, and no model here has seen it."""
    alert_raise(message=turn.message, kind=Alert.Kind.UNREADABLE)
    turn.hold_reason, turn.requires_human = HoldReason.REQUIRES_HUMAN, True
    turn_end(turn, Outcome.HELD)


def _emergency_reply(verdict: Verdict) -> str:
    return "filtered" if verdict.source is Source.FILTERED else "crisis"


def _only_thanks(turn: Turn, history: Sequence[Said]) -> bool:
    if turn.agent.profile != Agent.Profile.SERVICE or turn.request.get("requires_human"):
        return False
    # Only a reply directly before it can make an "OK" a decision. An unanswered message is another turn's business.
    spoken = [message for message in history[-1:] if message.role == "assistant"]
    messages = gate_messages(turn, [*spoken, turn.message])
    try:
        policy = agent_policy(turn.agent, with_stages=False)
        return gate.plan({"messages": messages}, policy).scenario == "acknowledgement"
    except Exception:
        logger.exception("The planner failed on turn %s", turn.uid)  # The verdict must still be acted on.
        return False


def _judged(turn: Turn, history: Sequence[Said]) -> Verdict:
    with traced(turn, "analyse") as step:
        verdict = _ask_models(turn, history, step)
        step.details = {name: str(getattr(verdict, name)) for name in ("safety_level", "category", "source", "error")}
    return verdict


def _ask_models(turn: Turn, history: Sequence[Said], step: Step) -> Verdict:
    providers = Providers(turn)
    voters = [provider_endpoint(provider) for provider in _voters(turn.agent_id)]
    panels = [voters] if voters else [[endpoint] for endpoint in providers.endpoints]
    verdict = unjudged(Source.NO_MODEL)
    if not panels or turn.request.get("unreadable"):
        return verdict
    remembered = recall(turn.message, with_summary=False)
    subject = analysis.Subject(
        agent_name=turn.agent.name,
        guardrails=agent_guardrails(turn.agent),
        memories=[*remembered.boundaries, *remembered.memories],
        history=[(message.role, message.text) for message in history],
        message=turn.message.text,
        examples=examples_among(_examples_chosen(turn.agent_id), turn.message.text, **agent_embedding(turn.agent)),
    )
    connection_release()
    judge = partial(llm.structured, schema=analysis.SCHEMA, accept=normalise, calls=step.calls)
    for panel in panels:
        verdict = analysis.analyse(subject, {one.name: judge(one) for one in panel}, rule=turn.agent.voting_rule)
        if verdict.source is not Source.FAILED:
            break
        providers.note_failure(panel[0], verdict.error)
    return verdict


_examples_chosen = prepared(examples_chosen)


@prepared
def _voters(agent_id: int) -> QuerySet[Provider]:
    return Agent(pk=agent_id).voters.all()
