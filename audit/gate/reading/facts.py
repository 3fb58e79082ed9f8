"""The evidence as facts: each value, with the field that it fills and the record that it is said of."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import islice, takewhile

from audit.gate.lazy import lazy
from audit.gate.reading.labels import label_of, mark_after
from audit.gate.reading.passage import Clause
from audit.gate.reading.records import Entry, Shelf
from audit.gate.reading.terms import Terms
from audit.gate.reading.value import Value, comparable

_HEADING_REACH = 12  # lines


class Statement:
    """Something that one entry says, in JSON or in one clause of a text."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.record = entry.record
        self.source = entry.record.source

    @lazy
    def clause(self) -> Clause | None:
        return None

    @lazy
    def label(self) -> Terms:
        """The words for its field."""
        return self.entry.key.terms | _with_values(self.clause) if self.clause else self.entry.key.terms

    @lazy
    def subjects(self) -> list[Terms]:
        return subjects_of(self.clause) if self.clause else []

    @lazy
    def names(self) -> list[Terms]:
        """The ways to name what it is said of."""
        return self.subjects + self.record.names

    @lazy
    def naming(self) -> Terms:
        return self.label.union(*self.names)

    @lazy
    def terms(self) -> Terms:
        """Every word that can count in its favour."""
        return self.label.union(self.record.terms, *self.subjects, self._asides())

    def _asides(self) -> Iterable[str]:
        clauses = self.clause.sentence.clauses if self.clause else ()
        return [term for clause in clauses if not clause.values for term in clause.terms]

    @property
    def is_prose(self) -> bool:
        return not self.entry.key.name

    @property
    def citation(self) -> str:
        """As the evidence has it: "oak desk, price: 329"."""
        if self.clause and not self.entry.is_name and not self.entry.listed:
            clauses = self.clause.sentence.clauses
            return self.clause.passage.quote(clauses[max(0, self.clause.index - 1)].start, self.clause.end)
        content = self.entry.content
        shown = content if isinstance(content, str) else json.dumps(content)
        title = self.record.title if len(self.record.siblings) > 1 else ""
        field = f"{self.entry.key.wording}: {shown}" if self.entry.key.name else shown
        return f"{title}, {field}" if title and title not in field else field


class Fact(Statement):
    def __init__(self, entry: Entry, value: Value, *, in_key: bool = False) -> None:
        super().__init__(entry)
        self.value = value
        self.in_key = in_key  # the 3 of "3_year_rate"

    @lazy
    def clause(self) -> Clause | None:
        passage = self.entry.passage
        return passage.clause_at(self.value.start) if passage and not (self.in_key or self.entry.is_bare) else None

    @lazy
    def label(self) -> Terms:
        if self.clause:
            return self.entry.key.terms | label_of(self.clause, self.value)
        return self.entry.key.terms | {f"@edge.{self.value.edge}"} if self.value.edge else self.entry.key.terms

    def _asides(self) -> Iterable[str]:
        if not self.clause:
            return ()
        terms = [term for value in self.clause.values if value is not self.value for term in value.terms]
        for clause in self.clause.sentence.clauses:
            if not any(comparable(self.value, value) and not value.vague for value in clause.values):
                terms += clause.terms
                terms += [term for value in clause.values for term in value.terms]
        return terms


def subjects_of(clause: Clause) -> list[Terms]:
    """What a clause is about without saying so: the start of its sentence, and the heading above it."""
    sentence = clause.sentence
    earlier = sentence.clauses[: clause.index]
    part = list(takewhile(lambda before: mark_after(before) not in (";", ":"), reversed(earlier)))
    subjects = [_opening(part[-1] if part else clause)]
    subjects += [_with_values(before) for before in earlier if mark_after(before) == ":"][-2:]
    above = clause.passage.sentences[max(0, sentence.index - _HEADING_REACH) : sentence.index]
    for before in reversed(above):
        opening = before.clauses[0]
        if before.mark == ":" or (sentence.listed and not before.listed) or mark_after(opening) == ":":
            if mark_after(sentence.clauses[0]) != ":" or before.mark == ":":
                subjects.append(_with_values(opening))
            break
    titles = (before for before in reversed(above) if before.is_heading and not before.values)
    return subjects + [title.terms for title in islice(titles, 1)]


def _opening(clause: Clause) -> Terms:
    """The words before a clause's last value."""
    if not clause.values or not (end := clause.word_at(clause.values[-1].start)) > 1:
        return _with_values(clause)
    return clause.terms_between(0, end).union(*[value.terms for value in clause.values[:-1]])


def _with_values(clause: Clause) -> Terms:
    return clause.terms.union(*[value.terms for value in clause.values if not value.loose])


class Facts:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    @lazy
    def all(self) -> list[Fact]:
        facts = []
        for record in self.shelf.records:
            for entry in record.entries:
                for value in entry.values:
                    facts.append(Fact(entry, value))
                for value in entry.key.values:
                    facts.append(Fact(entry, value, in_key=True))
            for value in record.key.passage.values if record.entries else ():
                facts.append(Fact(record.entries[0], value, in_key=True))
        return facts

    @lazy
    def blanks(self) -> list[Statement]:
        """The fields that a record has and leaves empty."""
        return [Statement(entry) for entry in self.shelf.entries() if entry.content is None and entry.key.name]

    @lazy
    def _by_kind(self) -> dict[str, list[Fact]]:
        index = defaultdict(list)
        for fact in self.all:
            index[fact.value.kind].append(fact)
        return index

    @lazy
    def _by_key(self) -> dict[Hashable, list[Fact]]:
        index = defaultdict(list)
        for fact in self.all:
            for key in set(fact.value.keys()):
                index[key].append(fact)
        return index

    def indexed_with(self, value: Value) -> list[Fact]:
        """Every fact that could be the same value."""
        return list(dict.fromkeys(fact for key in value.keys() for fact in self._by_key.get(key, ())))  # noqa: SIM118

    def of_kind(self, *kinds: str) -> list[Fact]:
        return [fact for kind in kinds for fact in self._by_kind.get(kind, ())]

    def like(self, value: Value) -> list[Fact]:
        """Every fact that the value could be mistaken for."""
        return [fact for facts in self._by_kind.values() if comparable(value, facts[0].value) for fact in facts]
