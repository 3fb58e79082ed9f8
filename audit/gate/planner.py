"""Names a turn's scenario, and from it what the reply should be made of."""

from collections.abc import Sequence

from audit.gate.case import Case
from audit.gate.policy import Policy
from audit.gate.reading import stance
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.leaning import leaning
from audit.gate.reading.passage import Passage
from audit.gate.reading.sources import Source
from audit.gate.verdict import Plan

_UNLIKELY, _SURE, _SURE_OF_QUESTION = 0.25, 0.92, 0.98  # the leanings beyond which the model overrules the word lists

# What the reply opens with, and its blocks.
SCENARIOS = {
    "acknowledgement": ("nothing: the reply is empty", ()),
    "complaint": ("the specific problem, owned", ("concern", "known facts", "next step")),
    "urgent_follow_up": ("the real status, or that there is none yet", ("direct answer", "known facts", "next step")),
    "objection": ("the customer's doubt", ("concern", "known facts", "next step")),
    "tool_no_result": ("the fact that nothing was found or it can't be confirmed", ("direct answer", "next step")),
    "first_consultation": ("an answer to what was asked", ("direct answer", "known facts", "next step")),
    "direct_question": ("the answer", ("direct answer", "next step")),
    "continuation": ("what follows from the customer's details", ("known facts", "next step")),
}


def plan_turn(dialogue: Dialogue, case: Case, policy: Policy, sources: Sequence[Source]) -> Plan:
    messages = dialogue.unanswered
    at_risk = case.at_risk or any(map(_is_at_risk, messages))
    high_intent = any(map(_is_high_intent, messages))
    if not (at_risk or high_intent) and stance.only_acknowledges(dialogue):
        scenario = "acknowledgement"
    else:
        scenario = _scenario(dialogue, sources)
        if not (at_risk or high_intent) and any(map(_leans_far, messages)):
            high_intent = any(
                message.has("customer.deal") and not message.has("customer.fault") for message in messages
            )
            at_risk = not high_intent
        at_risk = at_risk or stance.carries_over(dialogue, _is_at_risk)
        high_intent = high_intent or stance.carries_over(dialogue, _is_high_intent)
    opening, blocks = SCENARIOS[scenario]
    if at_risk or high_intent:
        blocks = (*blocks[:-1], "open risk", blocks[-1])
    return Plan(scenario, blocks, opening, at_risk, high_intent, policy.next_steps(case.stage))


def _is_at_risk(message: Passage) -> bool:
    return stance.says(message, "risk") or _complains(message)


def _is_high_intent(message: Passage) -> bool:
    return stance.says(message, "high_intent")


def _leans_far(message: Passage) -> bool:
    """A question about a mishap has the words of a complaint, so it takes more."""
    return leaning(message) >= (_SURE_OF_QUESTION if stance.asks(message) else _SURE)


def _complains(message: Passage) -> bool:
    """A word of complaint may be the trade's own: a law firm's customers speak calmly of suing."""
    only_doubts = message.has("objection") and not message.has("customer.fault", "grievance")
    return stance.complains(message) and leaning(message) >= (_SURE if only_doubts else _UNLIKELY)


def _scenario(dialogue: Dialogue, sources: Sequence[Source]) -> str:
    messages = dialogue.unanswered
    if any(map(_complains, messages)):
        return "complaint"
    if any(message.has("chase") for message in messages):
        return "urgent_follow_up"
    if any(message.has("objection") for message in messages):
        return "objection"
    asks = any(map(stance.asks, messages))
    look_ups = [source for source in sources if source.is_look_up and not source.earlier]
    if look_ups and not look_ups[-1].ok:
        return "tool_no_result"
    if not dialogue.agent_turns:
        return "first_consultation"
    return "direct_question" if asks else "continuation"
