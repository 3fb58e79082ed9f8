"""Amounts that follow from the evidence.

With a free choice of operands almost any number can be reached. So they come only from the records that the reply or
the question is about, a quantity must be one that somebody named, and each operation needs words that call for it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Fact, Facts
from audit.gate.reading.terms import GENERAL, Terms
from audit.gate.reading.value import MINUTES_A_DAY, MOMENTS, Value
from audit.gate.support.claim import Claim, Setting

_MAX_AMOUNTS = 7
_MAX_QUANTITIES = 5
_MAX_MOMENTS = 8
_DEDUCTED = frozenset(
    {"@measure.discount", "@measure.paid", "@measure.used", "@measure.balance", "@charge.deposit", "@charge.penalty"}
    | {"@charge.excess", "@charge.refund"}
)
_PERIODS = {"@period.year": (12,), "@period.quarter": (3,), "@period.week": (7,)}


class Operand(NamedTuple):
    value: Value
    named: bool  # the reply or the question gives its value or its field
    label: Terms = frozenset()


class Operands:
    """The values that are in play in one reply. `stated` are the reply's own, as far as they are supported."""

    def __init__(self, setting: Setting, facts: Facts, stated: Sequence[Value], given: Sequence[Value]) -> None:
        self.setting = setting
        self.facts = facts
        self.stated = stated
        self.given = given  # by the customer, newest first
        self._topic = (setting.said | setting.asked) - GENERAL

    @lazy
    def in_play(self) -> list[Fact]:
        """The facts of the records that are spoken of, those that are named best first."""
        usable = [fact for fact in self.facts.all if fact.source.ok and fact.value.kind != "code"]
        left_out = self._passed_over({id(fact.record.siblings): fact for fact in usable}.values())
        usable = [fact for fact in usable if not any(id(record) in left_out for record in fact.record.lineage)]
        return sorted(usable, key=lambda fact: (-len(fact.terms & self._topic), -fact.source.index))

    def _passed_over(self, samples: Iterable[Fact]) -> set[int]:
        """Of a list, the records that are not named when others are."""
        left_out: set[int] = set()
        groups = {id(record.siblings): record.siblings for fact in samples for record in fact.record.lineage}
        for siblings in groups.values():
            if len(siblings) > 1:
                found = [record.terms & self._topic for record in siblings]
                fullest = sorted(set(found), key=len, reverse=True)[:_MAX_AMOUNTS]
                left_out.update(
                    id(record)
                    for record, terms in zip(siblings, found, strict=True)
                    if any(terms < other for other in fullest)
                )
        return left_out

    def pick(self, kinds: Sequence[str], limit: int, near: Sequence[Value] = ()) -> list[Operand]:
        """Values of these kinds, each once: first the reply's own, then by turns the evidence's and the customer's."""
        labels = {fact.value.base: fact.label for fact in reversed(self.in_play) if fact.value.kind in kinds}
        own = [value for value in (*near, *self.stated) if value.kind in kinds and (not near or value in self.stated)]
        from_reply = [Operand(value, True, labels.get(value.base, frozenset())) for value in own]
        from_customer = [Operand(value, True) for value in self.given if value.kind in kinds]
        from_evidence = [
            Operand(fact.value, not self._topic.isdisjoint(fact.label), fact.label)
            for fact in [fact for fact in self.in_play if fact.value.kind in kinds][: 4 * limit]
        ]
        picked: dict[object, Operand] = {}
        for operand in (*from_reply[: limit - 2], *from_customer[:2], *from_evidence, *from_customer[2:]):
            value = operand.value
            picked.setdefault((value.base, value.date, value.readings), operand)
        return list(picked.values())[:limit]

    def moments(self) -> list[Value]:
        return [operand.value for operand in self.pick(sorted(MOMENTS), _MAX_MOMENTS)]

    def lengths(self) -> list[Value]:
        return [operand.value for operand in self.pick(("duration",), _MAX_QUANTITIES)]


def derives(claim: Claim, value: Value, operands: Operands, spans: Iterable[float]) -> bool:
    """`spans` are the minutes between the moments in play: a stay's nights can be a quantity."""
    working = _Working(claim, value, operands, spans)
    results = working.percentages() if value.kind == "percent" else working.amounts()
    target, loose = value.base, claim.clause.has("cue.about")
    return any(result > 0 and rounds_to(result, target, loose=loose) for result in results)


def rounds_to(exact: float, target: float, *, loose: bool) -> bool:
    """To the digits that the target shows. With "about" it may be any round number near enough."""
    gap = abs(exact - target)
    if gap < 0.0051:
        return True
    if gap > 0.1 * target:
        return False
    digits = f"{target:.2f}".rstrip("0")
    step = 0.01 * 10 ** (len(f"{target:.2f}") - len(digits))
    if loose:
        whole = digits.removesuffix(".")
        step *= 10 ** (len(whole) - len(whole.rstrip("0")))
        return gap <= max(step / 2, 0.03 * target)
    return gap <= min(step / 2, 0.005 * target)


class _Working:
    def __init__(self, claim: Claim, value: Value, operands: Operands, spans: Iterable[float]) -> None:
        self.claim = claim
        self.value = value
        self.operands = operands
        self.spans = spans
        self.near = claim.sentence.values

    def calls_for(self, cue: str) -> bool:
        asked = self.claim.setting.dialogue.unanswered
        return self.claim.sentence.has(cue) or any(passage.has(cue) for passage in asked)

    @lazy
    def terms(self) -> list[Operand]:
        """What may be added up or multiplied: amounts of the claim's own kind."""
        kind = self.value.kind
        kinds: tuple[str, ...] = ("money", "number") if kind in ("money", "percent") else (kind, "number")
        if kind == "number":
            kinds = ("number", "money", "count")
        return self.operands.pick(kinds, _MAX_AMOUNTS, self.near)

    @lazy
    def quantities(self) -> list[float]:
        """How many: named in the reply or by the customer, or the `quantity` of a record in play."""
        named = [
            value for value in (*self.near, *self.operands.given, *self.operands.stated) if value is not self.value
        ]
        named += [fact.value for fact in self.operands.in_play[:40] if _is_quantity(fact)]
        named = [value for value in named if value.is_amount and value.kind not in ("money", "percent")]
        counts = [amount for value in named for amount in _as_quantity(value)]
        counts = list(dict.fromkeys(count for count in counts if count not in (0, 1)))[:_MAX_QUANTITIES]
        counts += [count for term, counts in _PERIODS.items() if term in self.claim.around for count in counts]
        lengths = [span / (MINUTES_A_DAY if span >= MINUTES_A_DAY else 60) for span in self.spans]
        return list(dict.fromkeys([*counts, *lengths[:4]]))

    @lazy
    def factors(self) -> list[float]:
        """The quantities, their products (2 rooms for 3 nights), and what exceeds an allowance (the first hour)."""
        factors = [*self.quantities, *(first * second for first, second in combinations(self.quantities[:4], 2))]
        allowed = [
            amount
            for fact in self.operands.in_play[:20]
            if fact.value.is_amount and fact.value.kind not in ("money", "percent")
            for amount in _as_quantity(fact.value)
        ]
        if len(self.terms) > 1 or allowed:
            factors += [count - free for count in self.quantities[:2] for free in (1, *allowed[:3]) if count > free]
        return list(dict.fromkeys(factors))

    def amounts(self) -> Iterator[float]:
        sums = list(self._sums())
        yield from sums
        rates = [operand.value for operand in self.operands.pick(("percent",), 3, self.near)]
        shares = [rate.amount / 100 for rate in rates] + self._bare_rates()
        bases = [operand.value.base for operand in self.terms]
        extras = [0, *(sign * base for base in bases[:4] for sign in (1, -1))] if self.calls_for("sum.total") else [0]
        for share in shares:
            for base in (*bases, *sums[:200]):
                yield from (base * part + extra for part in (share, 1 - share, 1 + share) for extra in extras)
            yield from (base * share * count for base in bases for count in self.quantities)
        if self.calls_for("cue.each"):
            counts = (*self.quantities, *(count for counts in _PERIODS.values() for count in counts[:1] if count == 12))
            yield from (base / count for base in (*bases, *sums[:30]) for count in counts if count)
        if self.value.kind == "count":
            prices = [operand.value.base for operand in self.operands.pick(("money",), 4)]
            yield from (first // second for first in prices for second in prices if first > second > 0)

    def _sums(self) -> Iterator[float]:
        terms, total = self.terms, self.calls_for("sum.total")
        products = [(operand, operand.value.base * factor) for operand in terms for factor in self.factors]
        if self.value.kind == "money" or total:
            yield from (product for _, product in products)
        addends = [operand for operand in terms if total or operand.named]
        if self.value.kind == "money" or total:
            for size in (2, 3, 4):
                yield from (sum(operand.value.base for operand in chosen) for chosen in combinations(addends, size))
            yield sum(operand.value.base for operand in addends)
        if self.value.kind == "money":
            yield from self._bills(products, addends)
        yield from self._differences(products)
        if total:
            yield from self._columns()

    def _bills(self, products: list[tuple[Operand, float]], addends: list[Operand]) -> Iterator[float]:
        """Lines of a bill: a product with fees or a deduction, two products, or a sum for each of several."""
        for operand, product in products:
            others = [other for other in addends if other is not operand]
            signed = [other.value.base for other in others]
            signed += [-other.value.base for other in others if other.label & _DEDUCTED]
            yield from (product + other for other in signed)
            yield from (product + first + second for first, second in combinations(signed[:4], 2))
        simple = [(operand, operand.value.base * count) for operand in addends[:4] for count in self.quantities[:3]]
        yield from (first + second for (one, first), (other, second) in combinations(simple, 2) if one is not other)

    def _differences(self, products: list[tuple[Operand, float]]) -> Iterator[float]:
        compares = self.calls_for("sum.difference")
        for first, second in combinations(self.terms, 2):
            both_said = first.value in self.near and second.value in self.near
            if compares or both_said or (self.value.kind == "money" and (first.label | second.label) & _DEDUCTED):
                gap = abs(first.value.base - second.value.base)
                yield gap
                if self.value.kind == "money":
                    yield from (gap * count for count in self.quantities)
                    yield from (
                        gap + sign * third.value.base
                        for third in self.terms[:4]
                        for sign in (1, -1)
                        if third.named and third not in (first, second)
                    )
        if compares and self.value.kind == "money":
            for operand, product in products:
                yield from (abs(product - other.value.base) for other in self.terms if other is not operand)

    def _columns(self) -> Iterator[float]:
        """The sum of one field over all the records of a list, alone or by each record's quantity."""
        columns: dict[object, list[float]] = {}
        for fact in self.operands.facts.all:
            if len(fact.record.siblings) > 1 and fact.value.is_amount and fact.entry.is_bare and not fact.in_key:
                counts = [
                    entry.values[0].amount
                    for entry in fact.record.entries[:30]
                    if "@general.quantity" in entry.key.own and entry.values and entry is not fact.entry
                ]
                column = columns.setdefault((id(fact.record.siblings), fact.entry.key), [0, 0])
                column[0] += fact.value.base
                column[1] += fact.value.base * (counts[0] if counts else 1)
        totals = {total for column in columns.values() for total in column}
        fees = [0, *(sign * operand.value.base for operand in self.terms for sign in (1, -1) if operand.label)]
        return (total + fee for total in totals for fee in fees)

    def _bare_rates(self) -> list[float]:
        """Shares that JSON gives without a sign: `"tax_rate": 0.06`, `"discount": 20`."""
        return [
            fact.value.amount / (1 if fact.value.amount < 1 else 100)
            for fact in self.operands.in_play[:40]
            if fact.value.kind == "number" and fact.label & {"@general.rate", "@measure.discount"}
            if 0 < fact.value.amount < 1 or ("@measure.discount" in fact.label and fact.value.amount < 100)
        ][:2]

    def percentages(self) -> Iterator[float]:
        rates = [operand.value.amount for operand in self.operands.pick(("percent",), 4, self.near)]
        if self.calls_for("sum.difference"):
            yield from (100 - rate for rate in rates)
            yield from (abs(first - second) for first, second in combinations(rates, 2))
        if self.calls_for("sum.total"):
            yield from (first + second for first, second in combinations(rates, 2))
            yield from (rate * count for rate in rates for count in self.quantities)
        bases = [operand.value.base for operand in self.terms[:4]]
        bases += [12 * base for base in bases] if "@period.year" in self.claim.around else []
        for first, second in combinations(bases, 2):
            if low := min(first, second):
                share = 100 * low / max(first, second)
                yield from (share, 100 - share, round(share), round(100 - share))


def _is_quantity(fact: Fact) -> bool:
    if fact.is_prose:
        return False
    return fact.value.kind not in ("number", "count") or "@measure.stock" not in fact.label or "qty" in fact.label


def _as_quantity(value: Value) -> tuple[float, ...]:
    """90 minutes is also 1.5 hours, and 2 years 24 months."""
    if value.kind != "duration":
        return (value.amount,)
    larger = {1: 60, 518400: 43200, 10080: MINUTES_A_DAY}.get(int(value.scale))
    return (value.amount, value.base / larger) if larger and value.base >= larger else (value.amount,)
