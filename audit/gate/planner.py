"""Names a turn's scenario, and from it what the reply should be made of."""

from audit.gate.case import Case
from audit.gate.policy import Policy
from audit.gate.reading.dialogue import Dialogue
from audit.gate.verdict import Plan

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


def plan_turn(dialogue: Dialogue, case: Case, policy: Policy) -> Plan:
    if not dialogue.agent_turns:
        scenario = "first_consultation"
    elif any(sentence.is_question for sentence in dialogue.message.sentences):
        scenario = "direct_question"
    else:
        scenario = "continuation"
    opening, blocks = SCENARIOS[scenario]
    return Plan(scenario, blocks, opening, case.at_risk, False, policy.next_steps(case.stage))
