"""What the agent's form says of each check and word list. The gate itself knows nothing of translations."""

from django.utils.translation import gettext_lazy as _

CHECK_DEMANDS = {
    "direct_answer": _("The first sentence answers, with no filler before it."),
    "fact_evidence": _("Prices, dates, stock and statuses are in the evidence."),
    "continuity": _("It does not repeat the previous reply."),
    "question_count": _("It asks for no more than one thing."),
    "length": _("It is within the limit, and empty only when no reply is due."),
    "repeated_greeting": _("It does not greet again once the agent has spoken."),
    "repeated_question": _("It does not ask what was already asked or given."),
    "stage_next_step": _("It ends with something that can be acted on."),
    "risk_handoff": _("At risk or high intent, it names who will take over and why."),
    "human_boundary": _("At risk or high intent, a person is asked for."),
    "sensitive_commitment": _("It guarantees nothing that a rule does not state."),
    "future_promise_evidence": _("A later action is promised only if it is arranged."),
    "performed_action_evidence": _("An action is reported only if it happened."),
    "internal_leakage": _("It shows no prompts, field names, raw JSON or keys."),
}

WORD_LISTS = {
    "risk": (_("Risk"), _("A customer's words that put the turn at risk.")),
    "high_intent": (_("High intent"), _("A customer's words that show readiness to sign, pay a deposit or bargain.")),
    "objection": (_("Objection"), _("A customer's words that doubt the price, value or trustworthiness.")),
    "thanks": (_("Thanks"), _("A customer's words that only thank, agree or say goodbye.")),
    "human_role": (_("Job titles"), _("The people who can take a matter over.")),
    "commitment": (_("Commitments"), _("Claims that a reply may make only when a rule states them.")),
    "filler": (_("Filler"), _("Openings that say nothing.")),
    "next_step": (_("Next steps"), _("Words that make a last sentence a next step.")),
    "internal": (_("Internal names"), _("Names that must never reach a customer.")),
}
