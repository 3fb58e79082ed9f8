"""Amounts that follow from the evidence.

With a free choice of operands almost any number can be reached. So they come only from the records that are spoken
of, a quantity must be one that somebody named, and each operation needs words that call for it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, permutations
from math import prod

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Fact
from audit.gate.reading.labels import lead_in
from audit.gate.reading.records import Record
from audit.gate.reading.terms import GENERAL, concepts
from audit.gate.reading.value import MINUTES_A_DAY, UNMEASURED, Value
from audit.gate.support.claim import Claim
from audit.gate.support.operands import Operand, Operands

_MAX_AMOUNTS = 7
_MAX_QUANTITIES = 4
_DEDUCTED = frozenset(
    {"@measure.discount", "@measure.paid", "@measure.used", "@charge.deposit", "@charge.penalty", "@charge.excess"}
)
_ONCE = frozenset({"@charge.shipping", "@charge.callout", "@topic.flat"})
_SHARES = frozenset({"@measure.discount", "@general.rate", "@general.fee", "@who.member"})
_QUANTITIES = frozenset(
    {"@general.quantity", "@measure.people", "@measure.sessions", "@measure.used", "@measure.balance"}
)
_PARTS_OF_A_YEAR = {"@period.month": 12, "@period.quarter": 4, "@period.week": 52}
_SIDES = ("distance", "number")
_PERIODS = {"@period.year": 12, "@period.quarter": 3}
_SMALLER_UNIT = {518400: 43200, 10080: MINUTES_A_DAY, 1: 60}  # years count in months too, and minutes in hours


def derives(claim: Claim, value: Value, operands: Operands, stays: Sequence[float]) -> bool:
    """`stays` are the minutes between the moments in play: the nights of a stay can be a quantity."""
    working = Working(claim, value, operands, stays)
    results = working.percentages() if value.kind == "percent" else working.amounts()
    results = chain(results, working.shown(), working.readings())
    loose = claim.clause.has("cue.about")
    return any(result > 0 and rounds_to(result / value.scale, value.amount, loose=loose) for result in results)


def rounds_to(exact: float, target: float, *, loose: bool) -> bool:
    """To the digits that the target shows. With "about" it may be any round number near enough."""
    gap = abs(exact - target)
    if gap < 0.0051 or gap > 0.1 * target:
        return gap < 0.0051
    digits = f"{target:.2f}".replace(".", "")
    step = 0.01 * 10 ** (len(digits) - len(digits.rstrip("0")))
    return gap <= (max(step / 2, 0.02 * target) if loose else min(step / 2, 0.5, 0.005 * target))


class Working:
    """The results that one claim could be."""

    def __init__(self, claim: Claim, value: Value, operands: Operands, stays: Sequence[float]) -> None:
        self.claim = claim
        self.value = value
        self.operands = operands
        self.stays = stays
        self.near = [other for other in claim.sentence.values if other is not value]
        self.is_money = value.kind == "money" or (value.kind == "number" and not value.unit)
        self.totals = self._calls_for("sum.total")
        self.settles = self.is_money and self._calls_for("sum.settlement")
        self.compares = self.settles or self._calls_for("sum.difference")

    def _calls_for(self, cue: str) -> bool:
        """The question's words reach only the sentences that answer it."""
        asked = self.claim.setting.dialogue.unanswered if self.claim.is_answer else []
        lead = lead_in(self.claim.clause)
        own = self.claim.sentence if self.is_money or self.value.kind == "percent" else self.claim.clause
        return own.has(cue) or bool(lead and lead.has(cue)) or any(passage.has(cue) for passage in asked)

    @lazy
    def terms(self) -> list[Operand]:
        """What may be added up or multiplied: amounts of the claim's own kind."""
        kinds = ("money", "number") if self.is_money or self.value.kind == "percent" else (self.value.kind, "number")
        counts = self.value.kind == "number" or (self.value.kind == "duration" and self.compares)  # "10 desk days"
        picked = self.operands.pick((*kinds, "count") if counts else kinds, _MAX_AMOUNTS, self.near)
        picked = [term for term in picked if term.value.unit in ("", self.value.unit) or term.value.kind != "number"]
        # "My bag is 27" is in the unit of the allowance.
        return [
            term._replace(value=term.value.measured(term.value.kind, term.value.unit, self.value.scale))
            if term.value.kind in UNMEASURED
            else term
            for term in picked
        ]

    @lazy
    def quantities(self) -> list[float]:
        """How many. One that was not named in this turn needs a word for a total."""
        asked = [value for passage in self.claim.setting.dialogue.unanswered for value in passage.values]
        named = [*self.near, *(asked if self.claim.is_answer else ())]
        if self.totals or self.compares or self.claim.sentence.has("cue.so"):
            named += [*self.operands.stated, *asked, *self.operands.given[:6]]
            named += [fact.value for fact in self.operands.in_play[:40] if _is_quantity(fact)]
        elif not named and self.claim.is_answer and not self.claim.sentence.has("cue.each"):
            named += self.operands.given[:2]
        named = [value for value in named if not self.operands.is_a_name(value)]
        counts = [count for value in named for count in _as_quantity(value) if count not in (0, 1)]
        counts = list(dict.fromkeys(counts))[:_MAX_QUANTITIES]
        counts += [count for term, count in _PERIODS.items() if term in self.claim.around]
        if self.totals:
            counts += [len(items) for record, _, items in self.operands.facts.shelf.lists if _are_theirs(record, items)]
            counts += [stay / (MINUTES_A_DAY if stay >= MINUTES_A_DAY else 60) for stay in self.stays]
        return list(dict.fromkeys(counts))

    @lazy
    def products(self) -> list[tuple[Operand, float]]:
        """Each amount by a quantity, by two (2 rooms for 3 nights), or by what exceeds an allowance."""
        counts = self.quantities
        factors = [*counts, *(first * second for first, second in combinations(counts[:3], 2))]
        allowed = [count for fact in self.operands.in_play[:12] for count in _as_quantity(fact.value)]
        if len(both := self._own_quantities()) == 2 and self._is_per_both():
            factors = [both[0] * both[1]]
        elif self._is_tiered():
            factors += [count - free for count in counts[:2] for free in (1, *allowed[:3]) if count > free]
        terms = [term for term in self.terms if not _is_charged_once(term)] or self.terms
        return [(term, term.value.base * factor) for term in terms for factor in dict.fromkeys(factors)]

    def _is_tiered(self) -> bool:
        """A first unit or an allowance is priced apart from the rest."""
        sources = {fact.source for fact in self.operands.in_play[:12]}
        return (
            self.compares or self.claim.sentence.has("tiered") or any(source.gist.has("tiered") for source in sources)
        )

    def _own_quantities(self) -> list[float]:
        """The first count and length of time that its clause gives, or else the question: "2 tents for 3 nights"."""
        asked = self.claim.setting.dialogue.message.values if self.claim.is_answer and not self.near else []
        values = [value for value in reversed(asked or self.claim.clause.values) if value.amount > 1]
        return list({value.kind: value.amount for value in values if value.kind in ("count", "duration")}.values())

    def _is_per_both(self) -> bool:
        """The only price is by the piece and by the night."""
        prices = [fact.clause for fact in self.operands.in_play[:12] if fact.value.kind == "money"]
        return len(prices) == 1 and prices[0] is not None and len(set(prices[0].find("general.each"))) == 2

    @lazy
    def addends(self) -> list[Operand]:
        said = [value.base for value in self.claim.setting.reply.values] if self.claim.sentence.has("cue.so") else []
        said += [value.base for value in self.near]
        named = [term.value.base for term in self.terms if not self.claim.label.isdisjoint(term.label - GENERAL)]
        said += named if len(named) > 1 and self.claim.clause.has("conjunction") else []  # "for parts and labour"
        counted = bool(self.near and self.quantities) and self.is_money
        return [term for term in self.terms if self.totals or term.value.base in said or counted]

    def amounts(self) -> Iterator[float]:
        sums = [*self._sums(), *self._differences(), *self._columns()]
        yield from sums
        bases = [term.value.base for term in self.terms]
        extras = [0, *(sign * term.value.base for term in self.addends[:4] for sign in (1, -1))]
        for parts in self._shares() if self.is_money or self.near else ():
            yield from (base * part for base in (*bases, *sums[:120]) for part in parts)
            yield from (base * part + extra for base in bases for part in parts for extra in extras)
        if self.value.kind == "area":
            sides = [side.amount for side in (*self.near, *self.operands.given[:4]) if side.kind in _SIDES]
            yield from (first * second * self.value.scale for first, second in combinations(sides, 2))
        if self.claim.sentence.has("cue.each") and not self._is_given_directly():
            yield from (base / count for base in (*bases, *sums[:20]) for count in self._divisors())
        if self.value.kind in ("count", "duration") and self.claim.sentence.has("cue.buys"):
            prices = [operand.value.base for operand in self.operands.pick(("money",), 4, self.near)]
            quotients = [first / second for first in prices for second in prices if first > second > 0]
            supplies = [operand.value.amount for operand in self.operands.pick(("count", "number"), 4, self.near)]
            quotients += [first / second for first in supplies for second in supplies if first > second > 1]
            yield from (whole * self.value.scale for exact in quotients for whole in (exact // 1, -(-exact // 1)))

    def shown(self) -> Iterator[float]:
        """One step from figures that the reply itself gives or the customer did, whatever their units."""
        value, operands = self.value, self.operands
        is_called = self.totals or self.compares or self.claim.sentence.has("cue.so", "cue.buys", "cue.each")
        if value.kind == "percent" or (value.amount <= 12 and not is_called):
            return
        if self.is_money and (
            any(other.kind == "weight" for other in self.near) or self.claim.clause.has("by_weight")
        ):  # by the 斤 and by the kilo
            yield from (term.value.base * factor for term in self.terms for factor in (0.5, 2) if not self.quantities)
        figures = operands.figures
        for first, second in permutations(figures, 2):
            if first.kind == value.kind == second.kind and is_called:
                yield from (first.base + second.base, first.base - second.base)
            if first.kind in (value.kind, "number") and second.kind not in (first.kind, "percent", "money"):
                base = first.base if first.kind == value.kind else first.amount * value.scale
                yield base * second.amount
                # A rate for so many: 220 for each 1,000 words.
                yield from (base * second.amount / size for size in (100, 1000, 10_000) if second.amount > size)
            elif first.kind == second.kind != value.kind and value.kind != "money" and is_called:
                yield first.base / second.base * value.scale

    def readings(self) -> Iterator[float]:
        """What a meter ran between two readings needs no word for a difference: no chance gives so odd a number."""
        if self.value.kind in UNMEASURED and self.value.amount > 12:
            figures = [term.value.base for term in self.operands.pick(("number",), 4, self.near)]
            yield from (abs(first - second) for first, second in combinations(figures, 2) if min(first, second) > 100)

    def _sums(self) -> Iterator[float]:
        if not self.is_money and not self.totals:
            rates = {term for term in self.terms if concepts(term.label, "period") or "@general.each" in term.label}
            yield from (product for term, product in self.products if term in rates)
            return
        yield from (product for _, product in self.products)
        for size in sorted({2, 3, 4, len(self.addends)} - {0, 1}):
            yield from (sum(term.value.base for term in chosen) for chosen in combinations(self.addends, size))
        if self.is_money:
            yield from self._bills()

    def _bills(self) -> Iterator[float]:
        """A product with fees or a deduction, or two products."""
        for term, product in self.products:
            # What is charged by the day or the piece too is not added just once.
            period = concepts(term.label, "period") - {"@period.month", "@period.year"}
            if len(self.quantities) == 1 and not any(value.amount == 1 for value in self.near):
                period |= term.label & {"@general.each"}
            others = [other for other in self.addends if other is not term and period.isdisjoint(other.label)]
            signed = [other.value.base for other in others]
            if sum(value.base == term.value.base for value in self.operands.stated) > 1:
                signed.append(term.value.base)  # two things at one price
            signed += [-other.value.base for other in others if other.label & _DEDUCTED]
            yield from (product + other for other in signed)
            yield from (product + first + second for first, second in combinations(signed[:4], 2))
        lines = [
            (term, term.value.base * count)
            for term in self.addends[:4]
            if not _is_charged_once(term)
            for count in self.quantities[:3]
        ]
        yield from (first + second for (one, first), (other, second) in combinations(lines, 2) if one is not other)

    def _differences(self) -> Iterator[float]:
        said = [value.base for value in self.near]
        for first, second in combinations(self.terms, 2):
            deducts = self.is_money and any(term.named and term.label & _DEDUCTED for term in (first, second))
            if self.compares or deducts or (first.value.base in said and second.value.base in said):
                gap = abs(first.value.base - second.value.base)
                yield gap
                if self.is_money:
                    thirds = [third.value.base for third in self.addends[:4] if third not in (first, second)]
                    thirds = thirds if self.totals or self.settles else []
                    yield from (gap * count for count in self.quantities)
                    yield from (gap + sign * third for third in thirds for sign in (1, -1))
        if self.compares and self.is_money:
            for term, product in self.products:
                yield from (abs(product - other.value.base) for other in self.terms if other is not term)

    def _columns(self) -> Iterator[float]:
        """The sum of one field over all the records of a list, alone or by each record's quantity."""
        columns: dict[object, list[float]] = {}
        for fact in self.operands.facts.all if self.totals else ():
            if len(fact.record.siblings) > 1 and fact.value.is_amount and fact.entry.is_bare and not fact.in_key:
                column = columns.setdefault((id(fact.record.siblings), fact.entry.key), [0, 0])
                column[0] += fact.value.base
                column[1] += fact.value.base * (fact.record.quantity or 1)
        fees = [0, *(sign * term.value.base for term in self.terms for sign in (1, -1) if term.label)]
        return (total + fee for column in columns.values() for total in column for fee in fees)

    def _shares(self) -> list[tuple[float, ...]]:
        """What each percentage multiplies by. JSON may give one with no sign: `"tax_rate": 0.06`, `"discount": 20`."""
        around = self.claim.around
        called = self.totals or self.compares or any(term in _SHARES or term.startswith("@charge.") for term in around)
        called = called and self.is_money
        rates = self.operands.pick(("percent",), 3, self.near)
        shares = [
            (rate.value.amount / 100, rate.value.unit == "off" or "@measure.discount" in rate.label)
            for rate in rates
            if called or rate.value in self.operands.stated or (self.is_money and rate.value.unit == "off")
        ]
        for fact in self.operands.in_play[:40] if called else ():
            amount, is_off = fact.value.amount, "@measure.discount" in fact.label
            if fact.value.kind == "number" and (
                amount < 100 if is_off else amount < 1 and "@general.rate" in fact.label
            ):
                shares.append((amount if amount < 1 else amount / 100, is_off))
        return [(share, 1 - share) if is_off else (share, 1 - share, 1 + share) for share, is_off in shares[:4]]

    def _divisors(self) -> list[float]:
        prices = [fact.clause for fact in self.operands.in_play[:12] if fact.value.kind == "money" and fact.clause]
        packs = [
            [value.amount for value in price.sentence.values if value.is_amount and value.kind != "money"]
            for price in prices
        ]
        sizes = [size for pack in packs for size in (*pack, prod(pack)) if size > 1]  # "5 meals for £40"
        return [
            *self.quantities,
            *sizes,
            *(parts for term, parts in _PARTS_OF_A_YEAR.items() if term in self.claim.label),
        ]

    def _is_given_directly(self) -> bool:
        """With a field for the average, "人均60元" is that field's value or wrong."""
        label = self.claim.label
        fields = (fact for fact in self.operands.in_play[:40] if not fact.is_prose)
        return not self.near and any(len(fact.label & label) > 1 for fact in fields)

    def percentages(self) -> Iterator[float]:
        rates = [operand.value.amount for operand in self.operands.pick(("percent",), 4, self.near)]
        if self.compares:
            yield from (100 - rate for rate in rates)
            yield from (abs(first - second) for first, second in combinations(rates, 2))
        if self.totals or self.near:
            yield from (rate * count for rate in rates for count in self.quantities)
        if self.totals:
            yield from (first + second for first, second in combinations(rates, 2))
        bases = [term.value.base for term in self.terms[:4]]
        bases += [12 * base for base in bases] if "@period.year" in self.claim.around else []
        for first, second in combinations(bases, 2):
            if low := min(first, second):
                share = 100 * low / max(first, second)
                yield from (share, 100 - share, round(share), round(100 - share))


def _are_theirs(record: Record, items: list[object]) -> bool:
    """`"fuels": ["gas", "electricity"]` in a profile is a quantity of two."""
    return record.source.kind == "profile" and len(items) > 1


def _is_charged_once(term: Operand) -> bool:
    return not term.label.isdisjoint(_ONCE) and not concepts(term.label, "period")


def _is_quantity(fact: Fact) -> bool:
    if fact.is_prose or not fact.entry.is_bare:
        return False
    return (
        fact.value.kind not in ("number", "count") or not _QUANTITIES.isdisjoint(fact.label) or fact.entry.key.is_plural
    )


def _as_quantity(value: Value) -> tuple[float, ...]:
    if value.loose and value.kind != "count":
        return ()
    if value.kind == "date" and not value.date[1] and value.date[2]:  # 5日 is the 5th, or five days
        return (value.date[2],)
    if (
        not value.is_amount
        or value.kind in ("money", "percent")
        or (value.edge and not value.unit)
        or (value.amount % 0.5 and value.kind == "number")
    ):
        return ()
    if value.kind in ("weight", "volume") and value.scale == 1:  # priced by the kilo or the litre
        return value.amount, value.amount / 1000
    smaller = _SMALLER_UNIT.get(int(value.scale)) if value.kind == "duration" else None
    return (value.amount, value.base / smaller) if smaller and value.base >= smaller else (value.amount,)
