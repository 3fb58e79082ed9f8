"""How likely a reply's first sentence is to be no answer, by a linear model over its words and its place.

No list holds every way to say "we can't wait to make your stay unforgettable".
"""

from audit.gate.reading.linear import LinearModel, word_features
from audit.gate.reading.passage import Passage, Sentence
from audit.gate.support.binding import specific
from audit.gate.support.claim import mentions

MODEL = LinearModel("opening")
TENSE = ("complaint", "objection", "urgent_follow_up")  # scenarios that each call for an opening of their own
_LISTS = frozenset(
    {
        *("answer", "affirms", "negation", "hedge", "condition", "report", "promise", "next_step", "ask.request"),
        *("state", "state_not", "promotion", "filler", "empathy", "apology", "progress", "worth", "human_role"),
        *("modal.addressee", "modal.habit", "modal.offer", "past", "greeting"),
    }
)
_MAX_CLAUSES = 6


def emptiness(first: Sentence, message: Passage, scenario: str) -> float:
    """From 0, an answer, to 1."""
    return MODEL.chance(features(first, message, scenario))


def features(first: Sentence, message: Passage, scenario: str) -> set[str]:
    asked = specific(mentions(message))
    shared = asked & mentions(first)
    signs = {*(first.names & _LISTS), f"mark {first.mark}", f"shares {min(len(shared), 3)}"}
    signs.update(f"has {value.kind}" for value in first.values if not value.vague)
    has_value = any(not value.vague for value in first.values)
    # What follows the answer is a step. What follows anything else is the answer, and then a step.
    second, *rest = first.passage.sentences[first.index + 1 :] or [first]
    if second is not first:
        signs.update(f"then {name}" for name in second.names & {"answer", "apology", "next_step", "promotion"})
        signs.add(f"then shares {min(len((asked - shared) & mentions(second)), 2)}")
        if rest:
            signs.add("then more")
        if not has_value and any(not value.vague for value in second.values):
            signs.add("then a value")
    mood = scenario if scenario in TENSE else "calm"
    signs.add("has a value" if has_value else "has none")
    return word_features(first.clauses[:_MAX_CLAUSES]) | {
        f"@{when}{sign}" for sign in signs for when in ("", f"{mood} ")
    }
