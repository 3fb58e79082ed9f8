"""Reads the names that programs give things: JSON keys and tools' names."""

import re
from functools import lru_cache
from itertools import takewhile

from audit.gate.lexicon.words import word_set
from audit.gate.reading.amounts import UNITS
from audit.gate.reading.moments import WEEKDAYS
from audit.gate.reading.normalise import Normalised
from audit.gate.reading.passage import Passage
from audit.gate.reading.terms import Terms
from audit.gate.reading.value import Value

_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|_|(?<=[A-Za-z])[.-](?=[A-Za-z])")
_PER = word_set("per")
_PRICED = frozenset({"@general.price", "@general.fee"})
_COUNTED = frozenset(
    {"@general.quantity", "@measure.stock", "@measure.places", "@measure.people", "@measure.bedrooms", "@measure.stops"}
)
_TIMED = frozenset({"@measure.duration", "@measure.wait", "@general.when", "@leg.arrive"})
_MATTER = ("weight", "volume")
_MAX_KEY = 80


def spelt_out(name: str) -> str:
    """`monthlyRent` and `monthly_rent` are both "monthly rent"."""
    return _JOINT.sub(" ", name[:_MAX_KEY])


class Key:
    """The path to a value in JSON, as words."""

    def __init__(self, name: str, outer: "Key | None") -> None:
        self.name = name
        self.passage = Passage(spelt_out(name), "evidence")
        self.words = [word for clause in self.passage.clauses for word in clause.words if word >= " "]
        self.values: list[Value] = self.passage.values + (outer.values if outer else [])
        self.own: Terms = self.passage.terms.union(*[value.terms for value in self.passage.values])
        self.terms: Terms = self.own | outer.own if outer else self.own
        self.wording = f"{outer.passage.original} {self.passage.original}" if outer else self.passage.original
        # Under it, an empty or failed result offers something else.
        self.is_alternative: bool = self.passage.has("another", "alternative") or bool(outer and outer.is_alternative)
        own_unit = self._unit_named() or self._unit_implied(self.own)
        self._unit: tuple[str, str, float] | None = own_unit or (outer._unit if outer else None)

    @property
    def has_unit(self) -> bool:
        return self._unit is not None

    @property
    def is_plural(self) -> bool:
        """`rooms`, `人数`: it says how many."""
        return self.passage.text.endswith(("s", "数"))

    def measure(self, value: Value) -> Value:
        """A bare number with the unit that its key gives it: `eta_minutes`, `price_cents`."""
        if not self._unit or value.kind != "number" or value.unit:
            return value
        kind, unit, scale = self._unit
        return value.measured(kind, unit, scale)

    def _unit_named(self) -> tuple[str, str, float] | None:
        words = [word for word in self.words if word not in "()数"]
        if "cents" in words or "pence" in words:
            return "money", "", 0.01
        # km_per_day holds kilometres, but first_visit_weeks and 每袋净重_kg end in their units.
        if len(words) < 3 or words[0] not in ("first", "每") or not words[-1].isascii():
            words = list(takewhile(lambda word: word not in _PER, words))
        if (
            len(self.passage.text) < 2
            or not words
            or any(not value.loose and not value.vague for value in self.passage.values)
        ):
            return None
        if len(words) > 2 and all(UNITS.get(word, ("count",))[0] in _MATTER for word in words[-2:]):
            words.pop()  # and mg_l milligrams
        endings = ["".join(words[-size:]) for size in (4, 3, 2, 1)]
        for word in (*endings, *(word for word in words if len(word) > 3 or word == "min")):
            kind, detail = UNITS.get(word, ("count", ""))
            if kind in ("money", "percent") and detail.isalpha() and detail != "tenths":
                return kind, detail.removeprefix("any"), 1
            if kind not in ("count", "number", "percent", "money") and self._is_measured_in(word, kind):
                return kind, word, float(detail)
        return None

    def _is_measured_in(self, word: str, kind: str) -> bool:
        """`days` holds a duration, but `day` a date, `price_kg` a price and `age_min` a minimum."""
        if word in WEEKDAYS:
            return False
        if word == "min":
            is_timed = not _TIMED.isdisjoint(self.own) and self.words[0] != "min"
            return is_timed or self.words[-1] in ("before", "after", "early", "ahead", "late")
        if kind == "duration":
            return word.endswith("s") or (not word.isascii() and (len(word) > 1 or self.words[-1] == "数"))
        return _PRICED.isdisjoint(self.own)

    def _unit_implied(self, terms: Terms) -> tuple[str, str, float] | None:
        if "@general.rate" in terms or "@measure.points" in terms:
            return None
        if not _PRICED.isdisjoint(terms) or terms & {"@charge.rent", "@charge.deposit"}:
            return "money", "", 1
        if not _COUNTED.isdisjoint(terms) and terms.isdisjoint(_TIMED):
            return "count", "", 1
        return None


@lru_cache(maxsize=8192)
def read_key(name: str, outer: Key | None = None) -> Key:
    """Keys recur from one result to the next, so each is read once."""
    return Key(name, outer)


def plain_name(name: str) -> str:
    return Normalised(spelt_out(name)).text
