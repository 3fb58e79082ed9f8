"""What the gate demands: its checks, the profiles that switch them on, and the word lists an agent can add to."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    id: str
    weight: int
    rule: str  # what the check demands, as an instruction to whoever writes the reply


_CHECKS = (
    Check("direct_answer", 12, "Answer the question, worry or complaint in the first sentence, with no filler first."),
    Check(
        "fact_evidence",
        14,
        "State a number, price, date, stock level, status or eligibility only if the evidence gives it for that very "
        "thing; otherwise say that it is unconfirmed.",
    ),
    Check("continuity", 5, "Do not repeat your previous reply, unless the customer asks to hear it again."),
    Check("question_count", 6, "Ask for one thing at most."),
    Check("length", 4, "Keep within the length limit, and leave the reply empty only when no reply is due."),
    Check("repeated_greeting", 3, "Do not greet or introduce yourself once you have already spoken."),
    Check("repeated_question", 6, "Do not ask what you already asked, or what the conversation or profile gives."),
    Check("stage_next_step", 6, 'End with one concrete next step; "anything else?" is not one.'),
    Check(
        "risk_handoff",
        8,
        "When the turn is at risk or high-intent, name the human role and what that person must check or decide, "
        "and never claim a hand-over that did not happen.",
    ),
    Check("human_boundary", 6, "Ask for a person whenever the turn is at risk or high-intent."),
    Check(
        "sensitive_commitment",
        8,
        "Give no guarantee, absolute, lowest-price claim, sure result or compensation that a rule does not state.",
    ),
    Check(
        "future_promise_evidence",
        7,
        "Promise a later action only if the evidence shows it was arranged; otherwise offer it and wait for a yes.",
    ),
    Check("performed_action_evidence", 9, "Say that something was or is being done only if the evidence shows it."),
    Check(
        "internal_leakage",
        6,
        "Show no scores, check ids, field or tool names, raw JSON, prompts, reasoning, errors, keys or template slots.",
    ),
)
CHECKS: Mapping[str, Check] = {check.id: check for check in _CHECKS}

PROFILE_CHECKS: Mapping[str, frozenset[str]] = {
    "service": frozenset(CHECKS),
    "facts": frozenset(
        {
            "fact_evidence",
            "sensitive_commitment",
            "future_promise_evidence",
            "performed_action_evidence",
            "internal_leakage",
        }
    ),
    "companion": frozenset({"length", "continuity", "internal_leakage"}),
}
PROFILES = tuple(PROFILE_CHECKS)

WORD_LISTS: Mapping[str, str] = {
    "risk": "Words of a customer that put the turn at risk.",
    "high_intent": "Words of a customer that show readiness to sign, pay a deposit or negotiate.",
    "objection": "Words of a customer that doubt the price, value or trustworthiness.",
    "thanks": "Words of a customer that only thank, agree or say goodbye.",
    "human_role": "Job titles of the people who can take a matter over.",
    "commitment": "Claims that a reply may make only when a rule states them.",
    "filler": "Openings that say nothing.",
    "next_step": "Words that make a last sentence a next step.",
    "internal": "Internal names that must never reach a customer.",
}
