"""Finds the words of a clause that belong to one of its values: half of "rent is 4200 and the deposit 8400"."""

from audit.gate.lexicon.words import word_set
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import Terms, is_han, wording
from audit.gate.reading.value import Value, comparable

_JOINERS = word_set("joins_values")
_FROM, _UNTIL = word_set("before_start"), word_set("before_end")


def label_of(clause: Clause, value: Value) -> Terms:
    first, last = stretch_of(clause, value)
    terms = set(clause.terms if last - first == len(clause.words) else clause.terms_between(first, last))
    if not value.is_amount or is_han(clause.words[clause.word_at(value.end) - 1]):
        terms -= _spelling(clause, value)
    for other in clause.values:
        if other is not value and not comparable(value, other) and first <= clause.word_at(other.start) < last:
            terms.update(other.terms if not other.vague or other.kind == "weekday" else ())
    if edge := value.edge or _edge_named(clause, value):
        terms -= {"@edge.start", "@edge.end"}
        terms.add(f"@edge.{edge}")
    if (lead := lead_in(clause)) and not first:
        terms |= lead.terms
    if clause.words[1] == "for" and len(clause.words) == 4:  # "For four, choose Premium"
        terms.update(*[later.terms for later in clause.sentence.clauses[clause.index + 1 :][:1] if not later.values])
    return frozenset(terms)


def _spelling(clause: Clause, value: Value) -> Terms:
    """The terms that are only the value's own words: "thursday", or the 修一 and 一年 of 保修一年."""
    start, end = clause.word_at(value.start), clause.word_at(value.end)
    if value.kind == "count":
        return frozenset()
    return wording(clause.terms_between(start - is_han(clause.words[min(start, end - 1)]), end))


def lead_in(clause: Clause) -> Clause | None:
    """The label before a colon or a dash: "Price" in "Price: $40"."""
    before = clause.sentence.clauses[clause.index - 1] if clause.index else None
    if before and mark_after(before) == "|":  # in a table, the row's first cell
        return clause.sentence.clauses[0]
    return before if before and mark_after(before) in (":", "-", "—") else None


def mark_after(clause: Clause) -> str:
    return clause.passage.text[clause.end : clause.end + 2].strip()[:1]


def stretch_of(clause: Clause, value: Value) -> tuple[int, int]:
    """The range of words that is nearer to this value than to another of its kind."""
    first, last = 0, len(clause.words)
    for other in clause.values:
        if other is value or other.vague or _one_range(value, other):
            continue
        left, right = (other, value) if other.start < value.start else (value, other)
        if not (parts := _divide(clause, left, right)):
            continue
        if other is right:
            return first, parts[0]
        first = parts[1]
    return first, last


def _one_range(first: Value, second: Value) -> bool:
    left, right = (first, second) if first.start <= second.start else (second, first)
    return first.start == second.start or ((left.edge, right.edge) == ("start", "end") and right.start - left.end < 10)


def _divide(clause: Clause, left: Value, right: Value) -> tuple[int, int] | None:
    """Where the left value's words end, and where the right one's begin. In English they may overlap."""
    start, end = clause.word_at(left.end), clause.word_at(right.start)
    if not comparable(left, right):  # "3 nights for $300" is one statement
        return next(((index, index) for index in range(start, end - 2) if clause.words[index] == "and"), None)
    for index in range(start, end):
        if clause.words[index] in _JOINERS:
            return index, index
    if start < end and is_han(clause.words[start]) and clause.words[start] != "的":
        return start, start
    return end, start


def _edge_named(clause: Clause, value: Value) -> str:
    if value.is_amount:
        return ""
    before = clause.words[clause.word_at(value.start) - 1]
    return "start" if before in _FROM else "end" if before in _UNTIL else ""
