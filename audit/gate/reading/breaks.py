"""Finds where the clauses and sentences of a text end."""

import re
from collections.abc import Iterator
from itertools import compress, count

from audit.gate.lexicon.words import word_set

SENTENCE_ENDS = frozenset("。!?\n.~…")
_CLAUSE_ENDS = frozenset(",;:—|")
_ALWAYS_ENDS = (SENTENCE_ENDS | _CLAUSE_ENDS) - frozenset(".~,")
_ABBREVIATIONS = word_set("abbreviation")
_OPENS_CLAUSE = word_set("opens_clause")
_OPENS_NO_CLAUSE = word_set("opens_no_clause")
_JOINS_CLAUSES = word_set("joins_clauses")
_SUBJECTS = word_set("subject")
_MAY_BREAK = (
    SENTENCE_ENDS
    | _CLAUSE_ENDS
    | _JOINS_CLAUSES
    | {word[0] if word > "\x80" else word for word in _OPENS_CLAUSE}
    | {"-"}
)
_DOTTED = re.compile(r"\.[a-z][a-z0-9]*+\.[a-z]")  # as in a host's name
_DOMAIN = re.compile(rf"\.(?:{'|'.join(sorted(word_set('top_level_domain')))})\b")


def breaks(text: str, words: list[str], starts: list[int], unbroken: set[int]) -> Iterator[tuple[int, int, str]]:
    """Where each clause stops, where the next begins, and the mark between them. None is at an `unbroken` offset."""
    for index in compress(count(), map(_MAY_BREAK.__contains__, words)):
        if starts[index] in unbroken:
            continue
        word = words[index]
        if word in _ALWAYS_ENDS:
            yield index, index + 1, word
            continue
        before, after = words[index - 1] if index else "", words[index + 1] if index + 1 < len(words) else ""
        if word in SENTENCE_ENDS or word in _CLAUSE_ENDS:
            is_ordinal = before == "st" and text[starts[index - 1] - 1 : starts[index - 1]] == "1"
            if word == "." and _is_in_a_name(text, starts[index], starts[max(index - 2, 0)]):
                continue
            if is_ordinal or not _is_inner_mark(before, word, after):
                yield index, index + 1, word
        elif not _OPENS_NO_CLAUSE.isdisjoint((before + word, before + word + after, "".join(words[index : index + 3]))):
            continue
        elif word == "-":
            if text[starts[index] - 1 : starts[index] + 2] == " - " and not after[:1].isdigit():
                yield index, index + 1, word
        elif (
            word in _OPENS_CLAUSE
            or word + after in _OPENS_CLAUSE
            or (word in _JOINS_CLAUSES and after in _SUBJECTS and before not in ("you", "soon", "long"))
        ):
            yield index, index, ""
    yield len(words), len(words), "\n"


def _is_in_a_name(text: str, dot: int, earlier: int) -> bool:
    """Whether a dot is one of "example.com" or "data.shop.test". `earlier` is where a dot before it would stand."""
    return bool(_DOMAIN.match(text, dot) or _DOTTED.match(text, dot) or _DOTTED.match(text, earlier))


def _is_inner_mark(before: str, mark: str, after: str) -> bool:
    """Punctuation that ends nothing: "Dr. Lee", "3~5", "May 21, 2027"."""
    if mark == ".":
        return (before in _ABBREVIATIONS and after != "\n") or (before == "no" and after[:1].isdigit())
    if mark == "~":
        return after[:1].isdigit() or after == "$"
    return mark == "," and len(after) == 4 and after[:2] in ("19", "20") and before[-1:] in "0123456789htd"
