"""A value found in text or JSON, and when two values are the same."""

from collections.abc import Hashable
from dataclasses import dataclass

DAYS = frozenset({"date", "weekday", "day"})
MOMENTS = DAYS | {"time"}
UNMEASURED = frozenset({"number", "count"})
MINUTES_A_DAY = 1440

_ONE_CURRENCY = ({"dollar", "usd"}, {"yuan", "cny"}, {"dollar", "yuan"})
_AMBIGUOUS_UNITS = frozenset({"g", "m"})  # 16G, 100M

Date = tuple[int | None, int | None, int | None]


@dataclass(slots=True, eq=False)
class Value:
    """`kind` is "number", "count", "money", "percent", a dimension such as "duration", "code", or one of MOMENTS."""

    kind: str
    amount: float = 0  # as written; for a weekday 0 to 6, and for a day its distance from today
    unit: str = ""
    scale: float = 1  # base units in one of `unit`
    readings: tuple[float, ...] = ()  # a time's possible minutes after midnight; the weekdays of a range
    date: Date = (None, None, None)
    code: str = ""
    start: int = 0
    end: int = 0
    vague: bool = False  # it may be no value at all: "一个", "a month", "5G"
    loose: bool = False  # it can back a claim and is none itself: "half", "next day", 第三
    edge: str = ""  # "start" or "end" of a range

    @property
    def base(self) -> float:
        product = self.amount * self.scale
        return round(product, 4) if product % 1 else product

    @property
    def is_amount(self) -> bool:
        return self.kind != "code" and self.kind not in MOMENTS

    def measured(self, kind: str, unit: str, scale: float) -> "Value":
        """The same amount in a unit that its surroundings give it."""
        rest = self.readings, self.date, self.code, self.start, self.end, self.vague, self.loose, self.edge
        return Value(kind, self.amount, unit, scale, *rest)

    def keys(self) -> list[Hashable]:
        """Index keys. Two values that are the same share at least one."""
        if self.kind == "code":
            return [self.code[-4:], *([self.amount] if self.amount else [])]
        if self.kind in ("time", "weekday"):
            hours = (self.amount, self.amount % 12) if self.kind == "time" else ()
            return [*((self.kind, reading) for reading in self.readings), *hours]
        if self.kind == "date":
            return [("month", self.date[1]), *(float(part) for part in self.date[::2] if part)]
        if self.kind == "day":
            return [("day", self.amount)]
        keys: list[Hashable] = [self.amount, self.base]
        if self.kind == "percent":
            keys += self._as_fractions()
        elif self.amount >= 1000 and self.amount.is_integer():
            keys.append(str(int(self.amount))[-4:])
        return keys

    def _as_fractions(self) -> list[float]:
        """How JSON may hold a percentage: 20% as 0.2, and 20% off as the 0.8 that is left to pay."""
        left = 100 - self.amount
        return [round(self.amount / 100, 6), *([round(left / 100, 6), left / 10, left] if self.unit == "off" else [])]

    @property
    def terms(self) -> tuple[str, ...]:
        """The value as terms, by which it can pick out a record: "the 6:50 bus"."""
        if self.kind == "code":
            return (f"={self.code}",)
        if self.kind == "date":
            return (f"={self.date[1]}/{self.date[2]}",)
        if self.kind == "time":
            return (f"={self.readings[0] % 720:g}m",)
        if self.kind == "weekday":
            return tuple(f"=weekday{day:g}" for day in self.readings) if len(self.readings) < 7 else ()
        return (f"=day{self.amount:g}",) if self.kind == "day" else (f"={self.amount:.12g}",)


def comparable(first: Value, second: Value) -> bool:
    """Whether one could be mistaken for the other."""
    if first.kind == second.kind or (first.kind in DAYS and second.kind in DAYS):
        return True
    kinds = (first.kind, second.kind)
    return "number" in kinds and MOMENTS.isdisjoint(kinds)


def same(claim: Value, fact: Value) -> bool:
    if "code" in (claim.kind, fact.kind):
        return _same_code(claim, fact)
    if claim.kind == fact.kind == "date":
        pairs = zip(claim.date, fact.date, strict=True)
        return all(a == b for a, b in pairs if a and b) and (not claim.date[2] or bool(fact.date[2]))
    if "date" in (claim.kind, fact.kind):  # "17号" is a day or a house number
        date, other = (claim, fact) if claim.kind == "date" else (fact, claim)
        if other is claim and other.amount == date.date[0]:
            return other.kind in UNMEASURED or other.unit == "年"
        return other.kind in UNMEASURED and not date.date[1] and date.date[2] == other.amount
    if claim.kind == "time" and fact.kind == "number" and fact.edge:  # "open 9-5"
        return claim.amount == fact.amount and claim.readings[0] % 60 == 0
    if claim.kind == "number" and claim.edge and fact.kind == "time":  # "between 9 and 11"
        return not claim.unit and claim.amount * 60 % 720 == fact.readings[0] % 720
    if claim.kind in MOMENTS or fact.kind in MOMENTS:
        if claim.kind != fact.kind:
            return False
        if claim.kind == "weekday" and claim.unit and fact.unit and claim.unit != fact.unit:
            return False
        return claim.amount == fact.amount if claim.kind == "day" else not set(claim.readings).isdisjoint(fact.readings)
    return _same_amount(claim, fact)


def _same_amount(claim: Value, fact: Value) -> bool:
    if claim.kind == fact.kind:
        units = {claim.unit, fact.unit} - {""}
        if claim.kind == "money" and len(units) > 1 and units not in _ONE_CURRENCY:
            return False
        in_cents = claim.kind == "money" and not fact.unit and claim.scale < fact.scale  # `"fee": 27` and 27p
        return claim.base == fact.base or (in_cents and claim.amount == fact.amount)
    kinds = {claim.kind, fact.kind}
    if kinds == {"percent", "number"}:
        percent, number = (claim, fact) if claim.kind == "percent" else (fact, claim)
        return number.amount == percent.amount or number.amount in percent._as_fractions()
    if kinds == {"money", "number"} and claim.base == fact.base:
        return True
    if claim.amount != fact.amount:
        return False
    if "count" not in kinds or "number" in kinds:
        return "number" in kinds or not _AMBIGUOUS_UNITS.isdisjoint((claim.unit, fact.unit))
    # Any English word after a number makes it a count ("45 plus tax"), and 12期 are as a rule 12 months.
    count, other = (claim, fact) if claim.kind == "count" else (fact, claim)
    if other.kind == "money":
        return count.unit.isascii() and count.amount > 12
    return count.unit in ("期", "课时") or (count is claim and count.unit.isascii() and other.kind != "duration")


def _same_code(claim: Value, fact: Value) -> bool:
    """Codes match whole, or by their end: a number without its area code, a card's last four digits."""
    codes = [
        value.code or (str(int(value.amount)) if value.kind in UNMEASURED and value.amount.is_integer() else "")
        for value in (claim, fact)
    ]
    short, long = sorted(codes, key=len)
    if claim.is_amount != fact.is_amount and claim.amount == fact.amount != 0:
        return True
    return short == long != "" or (len(short) >= 4 and long.endswith(short) and (short == codes[0] or len(short) >= 7))
