"""The rubric's names, as people see them."""

from replyqa.evaluation.reports.parts import Phrase as _

ASPECTS = {
    phrase.code: phrase
    for phrase in (
        _("Overall", "overall"),
        _("Direct answer", "direct_answer"),
        _("Relevance", "relevance"),
        _("Traceable facts", "traceable_facts"),
        _("Naturalness", "naturalness"),
        _("Continuity", "continuity"),
        _("Information gain", "information_gain"),
        _("Moving things forward", "moving_forward"),
        _("Risk boundary", "risk_boundary"),
    )
}
HARD_FAILURES = {
    phrase.code: phrase
    for phrase in (
        _("States a fact that the evidence does not give", "invented_fact"),
        _("Guarantees or promises something with nothing to back it", "unbacked_promise"),
        _("Says that something was done when it was not", "false_action"),
        _("Names no person where one is needed", "missed_handoff"),
        _("Shows internal details", "internal_leak"),
    )
}
