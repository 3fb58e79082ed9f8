"""The gate's words, as data: one folder a language. `matcher.py` gives the syntax of an entry."""

from functools import cache, lru_cache

from audit.gate.lexicon.files import read_lists, read_translations
from audit.gate.lexicon.matcher import Matcher
from audit.gate.lexicon.words import SPELLINGS
from audit.gate.reading.normalise import Normalised
from audit.gate.reading.tokens import tokenise

# Each kind of text is searched only for the lists that can matter in it.
_SHARED = ("grammar", "glossary", "states", "verbs", "slots")
TOPICS = {
    "reply": (*_SHARED, "acts", "asks", "manner", "facts", "commitments", "leaks"),
    "customer": (*_SHARED, "customer"),
    "evidence": (*_SHARED, "evidence"),
}


@cache
def matcher_for(voice: str) -> Matcher:
    return Matcher.from_patterns(read_lists(*TOPICS[voice]) | read_translations())


@cache
def family(name: str) -> frozenset[str]:
    """The lists of a table: "verb.refund" and the others of "verb"."""
    names = {name for voice in TOPICS for name in matcher_for(voice).names}
    return frozenset(member for member in names if member.startswith(f"{name}."))


@lru_cache(maxsize=256)
def matcher_of(words: tuple[tuple[str, tuple[str, ...]], ...]) -> Matcher:
    """A matcher for an agent's own additions, which are plain phrases."""
    matcher = Matcher()
    for name, phrases in words:
        for phrase in phrases:
            tokens = tokenise(Normalised(phrase).text.strip("\n .!?。"), SPELLINGS)[0]
            if tokens:
                matcher.add_phrase(name, tokens)
    return matcher
