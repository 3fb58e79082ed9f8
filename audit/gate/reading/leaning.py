"""How likely a customer's message is to need a person, by a linear model over its words and word lists.

No list holds every way to say "your van took my wing mirror off".
"""

from functools import cache

from audit.gate.lexicon import matcher_for
from audit.gate.reading import stance
from audit.gate.reading.linear import LinearModel, word_features
from audit.gate.reading.passage import Passage

MODEL = LinearModel("leaning")
_LISTS = ("complaint", "grievance", "customer.", "risk", "high_intent", "chase", "objection", "inquiry", "request")
_GRAMMAR = frozenset({"past", "bygone", "number", "negation", "condition", "past_time", "thanks", "greeting"})
_MAX_CLAUSES = 12


def leaning(message: Passage) -> float:
    """From 0, a calm message, to 1."""
    return MODEL.chance(features(message))


def features(message: Passage) -> set[str]:
    lists = message.names & _telling_lists()
    lists.update(mark for mark in "!?" if mark in message.text)
    if stance.is_at_risk(message) or stance.says(message, "high_intent"):
        lists.add("rule")
    # A fault that is told weighs more than one that is asked about.
    mood = "asks" if stance.asks(message) else "tells"
    found = word_features(message.clauses[:_MAX_CLAUSES])
    return found | {f"@{mood}"} | {f"@{name}" for name in lists} | {f"@{mood} {name}" for name in lists}


@cache
def _telling_lists() -> frozenset[str]:
    return frozenset(name for name in matcher_for("customer").names if name in _GRAMMAR or name.startswith(_LISTS))
