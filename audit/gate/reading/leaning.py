"""How likely a customer's message is to need a person, by a linear model over its words and word lists.

No list holds every way to say "your van took my wing mirror off". `benchmarks/gate_leaning.py` trains the weights.
"""

import json
from functools import cache
from itertools import pairwise
from math import exp, fsum
from pathlib import Path

from audit.gate.lexicon import matcher_for
from audit.gate.lexicon.words import stem
from audit.gate.reading import stance
from audit.gate.reading.passage import Passage

WEIGHTS_FILE = Path(__file__).parents[1] / "lexicon" / "leaning.json"
_LISTS = ("complaint", "grievance", "customer.", "risk", "high_intent", "chase", "objection", "inquiry", "request")
_GRAMMAR = frozenset({"past", "bygone", "number", "negation", "condition", "past_time", "thanks", "greeting"})
_MAX_CLAUSES = 12


def features(message: Passage) -> set[str]:
    found = {"*"}
    for clause in message.clauses[:_MAX_CLAUSES]:
        words = ["0" if word[0].isdigit() else stem(word) if "a" <= word < "{" else word for word in clause.words]
        found.update(words[1:-1], map(" ".join, pairwise(words)))
    lists = message.names & _telling_lists()
    lists.update(mark for mark in "!?" if mark in message.text)
    if stance.is_at_risk(message) or stance.says(message, "high_intent"):
        lists.add("rule")
    # A fault that is told weighs more than one that is asked about.
    mood = "asks" if stance.asks(message) else "tells"
    return found | {f"@{mood}"} | {f"@{name}" for name in lists} | {f"@{mood} {name}" for name in lists}


@cache
def _telling_lists() -> frozenset[str]:
    return frozenset(name for name in matcher_for("customer").names if name in _GRAMMAR or name.startswith(_LISTS))


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))


def leaning(message: Passage) -> float:
    """From 0, a calm message, to 1."""
    weights = _weights()
    total = fsum([weights[feature] for feature in weights.keys() & features(message)])
    return 1 / (1 + exp(-max(total, -50)))
