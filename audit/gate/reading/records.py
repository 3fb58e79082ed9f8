"""Takes evidence apart into records (a room, an order) and their entries (one key with one value, or a text)."""

from collections.abc import Collection, Iterator
from typing import Any

from audit.gate.lazy import lazy
from audit.gate.lexicon.words import word_set
from audit.gate.reading.amounts import CURRENCIES
from audit.gate.reading.keys import Key, read_key, spelt_out
from audit.gate.reading.passage import Passage
from audit.gate.reading.rereading import read_passage
from audit.gate.reading.sources import Source
from audit.gate.reading.tables import as_rows, tables_apart, with_columns_named
from audit.gate.reading.terms import GENERAL, Terms
from audit.gate.reading.value import UNMEASURED, Value

_MAX_NAME = 60  # a longer text describes a record and does not name it
_MAX_EXACT = 1e15
_CURRENCY_KEYS = word_set("currency_key")
_SUM_KEYS = word_set("sum_key")
_MINOR_UNITS = word_set("minor_unit")
_NO_KEY = read_key("")


class Entry:
    """`content` is a text, a number, a flag or None. `listed` says that it is one of several under its key."""

    def __init__(self, record: "Record", key: Key, content: Any, passage: Passage | None, *, listed: bool) -> None:
        self.record = record
        self.key = key
        self.content = content
        self.passage = passage
        self.listed = listed

    @lazy
    def values(self) -> list[Value]:
        if self.passage:
            found = self.passage.values
        elif isinstance(self.content, (int, float)) and not isinstance(self.content, bool):
            found = [Value("number", float(abs(self.content)))] if abs(self.content) < _MAX_EXACT else []
        else:
            found = []
        if not self.is_bare:
            return found
        measured = [self.key.measure(value) for value in found]
        is_sum = measured and (
            measured[0].kind == "money" or (measured[0].kind == "number" and self.key.name in _SUM_KEYS)
        )
        if is_sum and not measured[0].unit and self.record.currency:
            scale = 0.01 if self.record.is_in_cents else measured[0].scale
            return [value.measured("money", self.record.currency, scale) for value in measured]
        return measured

    @lazy
    def is_bare(self) -> bool:
        """It is one or two values and no words, so its key says all that is said of it."""
        if not self.passage:
            return True
        if not 0 < len(values := self.passage.values) <= 2 or values[0].loose:
            return False
        ends, starts = [0, *(value.end for value in values)], [*(value.start for value in values), None]
        between = "".join(self.passage.text[end:start] for end, start in zip(ends, starts, strict=True))
        return not between.strip(" -~,+tz至到")

    @lazy
    def is_name(self) -> bool:
        return bool(self.passage and self.key.name and len(self.passage.text) <= _MAX_NAME and not self.listed)

    @lazy
    def terms(self) -> Terms:
        words = self.passage.terms if self.passage and not self.is_bare else frozenset()
        return words.union(*[value.terms for value in self.values if not value.loose])


class Record:
    def __init__(self, source: Source, parent: "Record | None", key: Key, *, is_argument: bool = False) -> None:
        self.source = source
        self.parent = parent
        self.key = key  # what it is filed under: "plans", or the name of the source
        self.is_argument = is_argument
        self.entries: list[Entry] = []
        self.siblings: list[Record] = [self]
        self.lineage: list[Record] = [self, *parent.lineage] if parent else [self]

    @lazy
    def names(self) -> list[Terms]:
        """Each thing by which a speaker could pick this record out: a name, a colour, an id, a time."""
        names = [self.key.own]
        for entry in self.entries:
            if entry.is_name and not entry.is_bare and "@general.status" not in entry.key.own:
                names.append(entry.terms)
            if entry.is_name or entry.is_bare:
                is_index = "@general.index" in entry.key.own
                names += [frozenset(value.terms) for value in entry.values if is_index or _is_distinctive(value)]
        return names + self.parent.names if self.parent else names

    @lazy
    def terms(self) -> Terms:
        """All that is said of it. A whole article is no record: its sentences are read one by one."""
        terms = self.key.own.union(*[entry.terms for entry in self.entries if entry.key.name])
        return terms | self.parent.terms if self.parent else terms

    @lazy
    def currency(self) -> str:
        named = (entry.passage.text for entry in self.entries if entry.passage and entry.key.name in _CURRENCY_KEYS)
        return CURRENCIES.get(next(named, "")) or (self.parent.currency if self.parent else "")

    @lazy
    def is_in_cents(self) -> bool:
        return any(entry.key.name == "unit" and entry.content in _MINOR_UNITS for entry in self.entries)

    @lazy
    def quantity(self) -> float | None:
        counts = (entry.values for entry in self.entries if "@general.quantity" in entry.key.own)
        return next((values[0].amount for values in counts if values), None)

    @property
    def identity(self) -> list[Any]:
        """Its names and ids, which stay the same when its price or status changes."""
        entries = [entry for entry in self.entries if entry.is_name and "@general.status" not in entry.key.own]
        return [
            entry.content
            for entry in entries
            if not entry.is_bare or entry.values[0].kind in ("code", "date", "weekday", "day")
        ]

    @property
    def title(self) -> str:
        named = [entry for entry in self.entries if entry.is_name and not entry.is_bare]
        named.sort(key=lambda entry: "@general.name" not in entry.key.own)
        codes = [entry for entry in self.entries if entry.is_name and entry.values and entry.values[0].kind == "code"]
        if named and "@general.name" in named[0].key.own:
            return str(named[0].content)
        return str((codes or named)[0].content) if codes or named else self.key.wording


def told_apart(records: Collection[Record]) -> dict[Record, Terms]:
    """Each record's terms, less those that all of them have and those that nearly any has."""
    common = frozenset.intersection(*[record.terms for record in records]) if records else frozenset()
    return {record: record.terms - common - GENERAL for record in records}


def _is_distinctive(value: Value) -> bool:
    return (value.kind not in (*UNMEASURED, "money") or value.amount > 12) and not value.loose


class Shelf:
    """All the records of a case."""

    def __init__(self, sources: list[Source]) -> None:
        self.records: list[Record] = []
        self.lists: list[tuple[Record, Key, list[Any]]] = []
        self._passages: dict[str, Passage] = {}
        for source in sources:
            title, call = read_key(source.name), None
            if source.arguments:
                call = self._record(source, None, title, is_argument=True)
                self._fill(call, _NO_KEY, source.arguments)
            self._fill(self._record(source, call, title, is_argument=False), _NO_KEY, source.content)

    def entries(self) -> Iterator[Entry]:
        return (entry for record in self.records for entry in record.entries)

    def _record(self, source: Source, parent: Record | None, key: Key, *, is_argument: bool) -> Record:
        self.records.append(Record(source, parent, key, is_argument=is_argument))
        return self.records[-1]

    def _fill(self, record: Record, key: Key, content: Any, *, listed: bool = False) -> None:
        if isinstance(content, dict):
            content = with_columns_named(content)
            outer = read_key(key.name) if key.name else None
            alike = _alike(content)
            self._rows(record, [(read_key(str(name)), content[name]) for name in alike], labelled=True)
            for name, item in content.items():
                if name not in alike:
                    self._fill(record, read_key(str(name), outer), item)
        elif isinstance(content, (list, tuple)):
            content = as_rows(content) or content
            self.lists.append((record, key, list(content)))
            if not content and key.name:
                record.entries.append(Entry(record, key, None, None, listed=False))
            self._rows(record, [(key, item) for item in content if isinstance(item, dict)], labelled=False)
            for item in content:
                if not isinstance(item, dict):
                    self._fill(record, key, item, listed=len(content) > 1)
        elif isinstance(content, str) and (parts := tables_apart(content))[1]:
            for part in (parts[0], *parts[1]):
                self._fill(record, key, part)
        else:
            passage = self._read(content) if isinstance(content, str) else None
            record.entries.append(Entry(record, key, content, passage, listed=listed))

    def _rows(self, parent: Record, rows: list[tuple[Key, Any]], *, labelled: bool) -> None:
        """In {"prices": {"economy": 130}, "seats": {"economy": 9}} the key above says what the numbers are."""
        siblings = [self._record(parent.source, parent, key, is_argument=parent.is_argument) for key, _ in rows]
        for record, (key, content) in zip(siblings, rows, strict=True):
            record.siblings = siblings
            self._fill(record, key if labelled and key.has_unit else _NO_KEY, content)

    def _read(self, text: str) -> Passage:
        if text not in self._passages:
            is_label = len(text) <= _MAX_NAME and " " not in text and not any(map(str.isdigit, text))
            self._passages[text] = read_passage(spelt_out(text) if is_label and "@" not in text else text, "evidence")
        return self._passages[text]


def _alike(content: dict[Any, Any]) -> dict[Any, None]:
    """The keys of the objects in an object that are records of one shape: {"gold": {…}, "silver": {…}}."""
    objects = {name: item for name, item in content.items() if isinstance(item, dict)}
    if len(objects) < 2:
        return {}
    seen: dict[Any, int] = {}
    for item in objects.values():
        for field in item:
            seen[field] = seen.get(field, 0) + 1
    return {name: None for name, item in objects.items() if any(seen[field] > 1 for field in item)}
