"""Terms are what a text is about: English stems, pairs of Chinese characters, and concepts from the glossary.

A concept ("@charge.deposit") is the same term in every language, which lets English keys back a Chinese reply.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import add

from audit.gate.lazy import by_word
from audit.gate.lexicon.files import read_lists, read_translations
from audit.gate.lexicon.hits import Hits
from audit.gate.lexicon.words import STOP_WORDS, stem, word_set

Terms = frozenset[str]

CONCEPTS = {name: f"@{name}" for name in read_lists("glossary")}
# The term that each list of the glossary and of the dictionary stands for.
MEANINGS = CONCEPTS | {name: stem(name.partition(".")[2]) for name in read_translations()}
_PARTICLES = word_set("particle")
# Terms that nearly any price or record comes with, and which therefore tell no two things apart.
GENERAL: Terms = frozenset(
    [*map(stem, word_set("general")), *(term for name, term in CONCEPTS.items() if name.startswith("general."))]
)


def is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"


def place_terms(words: Sequence[str], hits: Hits) -> list[tuple[int, str]]:
    """Each term, with the index of the word where it starts."""
    terms = [(start, MEANINGS[name]) for name in MEANINGS.keys() & hits.names for start, _ in hits.of(name)]
    previous = ""
    for index, word in enumerate(words):
        character = _character_of(word)
        if previous and character and (pair := previous + character) not in STOP_WORDS:
            terms.append((index - 1, pair))
        elif own := _stem_of(word):
            terms.append((index, own))
        previous = character
    return terms


def terms_in(words: Sequence[str], hits: Hits) -> Terms:
    """The same terms without their places, so that no list has to be looked for word by word."""
    terms = set(map(_stem_of, words))
    terms.update(map(MEANINGS.get, hits.names))
    if not "".join(words).isascii():
        characters = list(map(_character_of, words))
        terms.update({pair for pair in map(add, characters, characters[1:]) if len(pair) == 2} - STOP_WORDS)
    return frozenset(filter(None, terms))


@by_word
def _stem_of(word: str) -> str | None:
    return stem(word) if "a" <= word < "{" and word not in STOP_WORDS else None


@by_word
def _character_of(word: str) -> str:
    return word if "\u3400" <= word <= "\u9fff" and word not in _PARTICLES else ""


def concepts(terms: Iterable[str], family: str = "") -> Terms:
    return _concepts_of(family).intersection(terms)


@cache
def _concepts_of(family: str) -> Terms:
    return frozenset(term for name, term in CONCEPTS.items() if name.startswith(family))


def wording(terms: Iterable[str]) -> Terms:
    """The terms that are a text's own words."""
    return frozenset([term for term in terms if term[0] not in "@="])


def same_script(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether two sets of terms could share a word at all. If not, their sharing none proves nothing."""
    last, other = max(first, default=""), max(second, default="")  # concepts and values sort first, Chinese last
    return min(last, other) >= "a" and is_han(last) == is_han(other)
