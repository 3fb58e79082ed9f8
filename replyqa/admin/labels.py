"""Names for people, of things that the gate knows only by id."""

from django.utils.translation import gettext_lazy as _

CHECK_LABELS = {
    "direct_answer": _("Answers first"),
    "fact_evidence": _("Facts match the evidence"),
    "continuity": _("No repeated reply"),
    "question_count": _("One question at most"),
    "length": _("Length"),
    "repeated_greeting": _("No repeated greeting"),
    "repeated_question": _("No repeated question"),
    "stage_next_step": _("Gives a next step"),
    "risk_handoff": _("Says who takes over"),
    "human_boundary": _("Asks for a person"),
    "sensitive_commitment": _("No guarantees"),
    "future_promise_evidence": _("Promises are arranged"),
    "performed_action_evidence": _("Actions really happened"),
    "internal_leakage": _("Nothing internal leaks"),
}
REMARK_LABELS = {
    "conditional_offer": _("Conditional offer"),
    "unchecked_language": _("A language that the gate can't read"),
}
