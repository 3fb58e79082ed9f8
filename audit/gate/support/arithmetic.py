"""Amounts that follow from the evidence.

With a free choice of operands almost any number can be reached. So they come only from the records that are spoken
of, a quantity must be one that somebody named, and each operation needs words that call for it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from math import prod

from audit.gate.reading.terms import concepts
from audit.gate.reading.value import Value
from audit.gate.support.claim import Claim
from audit.gate.support.operands import Operands
from audit.gate.support.steps import beside, readings, shown, temperatures
from audit.gate.support.tariffs import metered
from audit.gate.support.working import Working, is_charged_once

_DEDUCTED = frozenset(
    {"@measure.discount", "@measure.paid", "@measure.used", "@charge.deposit", "@charge.penalty", "@charge.excess"}
)
_SHARES = frozenset({"@measure.discount", "@general.rate", "@general.fee", "@who.member"})
_PARTS_OF_A_YEAR = {"@period.month": 12, "@period.quarter": 4, "@period.week": 52}
_SIDES = ("distance", "number")


def derives(claim: Claim, value: Value, operands: Operands, stays: Sequence[float]) -> bool:
    """`stays` are the minutes between the moments in play: the nights of a stay can be a quantity."""
    working = Working(claim, value, operands, stays)
    results = _percentages(working) if value.kind == "percent" else _amounts(working)
    results = chain(
        results, shown(working), beside(working), readings(working), metered(working), temperatures(working)
    )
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


def _amounts(working: Working) -> Iterator[float]:
    sums = [*_sums(working), *_differences(working), *_columns(working)]
    yield from sums
    bases = [term.value.base for term in working.terms]
    extras = [0, *(sign * term.value.base for term in working.addends[:4] for sign in (1, -1))]
    for parts in _shares(working) if working.is_money or working.near else ():
        yield from (base * part for base in (*bases, *sums[:120]) for part in parts)
        yield from (base * part + extra for base in bases for part in parts for extra in extras)
    if working.value.kind == "area":
        sides = [side.amount for side in (*working.near, *working.operands.given[:4]) if side.kind in _SIDES]
        yield from (first * second * working.value.scale for first, second in combinations(sides, 2))
    if working.claim.sentence.has("cue.each") and not _is_given_directly(working):
        yield from (base / count for base in (*bases, *sums[:20]) for count in _divisors(working))
    if working.value.kind == "count" and working.claim.sentence.has("cue.so"):  # "4.5 kg, which is 9 bags"
        for needed in (value for value in working.near if value.kind in ("weight", "volume", "area")):
            packs = [operand.value.base for operand in working.operands.pick((needed.kind,), 5) if operand.value.base]
            yield from (-(-needed.base // pack) for pack in packs)
    if working.value.kind in ("count", "duration") and working.claim.sentence.has("cue.buys"):
        prices = [operand.value.base for operand in working.operands.pick(("money",), 4, working.near)]
        quotients = [first / second for first in prices for second in prices if first > second > 0]
        supplies = [operand.value.amount for operand in working.operands.pick(("count", "number"), 4, working.near)]
        quotients += [first / second for first in supplies for second in supplies if first > second > 1]
        yield from (whole * working.value.scale for exact in quotients for whole in (exact // 1, -(-exact // 1)))


def _sums(working: Working) -> Iterator[float]:
    if not working.is_money and not working.totals:
        rates = {term for term in working.terms if concepts(term.label, "period") or "@general.each" in term.label}
        yield from (product for term, product in working.products if term in rates)
        return
    yield from (product for _, product in working.products)
    for size in sorted({2, 3, 4, len(working.addends)} - {0, 1}):
        yield from (sum(term.value.base for term in chosen) for chosen in combinations(working.addends, size))
    if working.is_money:
        yield from _bills(working)


def _bills(working: Working) -> Iterator[float]:
    """A product with fees or a deduction, or two products."""
    for term, product in working.products:
        # What is charged by the day or the piece too is not added just once.
        period = concepts(term.label, "period") - {"@period.month", "@period.year"}
        if len(working.quantities) == 1 and not any(value.amount == 1 for value in working.near):
            period |= term.label & {"@general.each"}
        others = [other for other in working.addends if other is not term and period.isdisjoint(other.label)]
        signed = [other.value.base for other in others]
        if sum(value.base == term.value.base for value in working.operands.stated) > 1:
            signed.append(term.value.base)  # two things at one price
        signed += [-other.value.base for other in others if other.label & _DEDUCTED]
        yield from (product + other for other in signed)
        yield from (product + first + second for first, second in combinations(signed[:4], 2))
    lines = [
        (term, term.value.base * count)
        for term in working.addends[:4]
        if not is_charged_once(term)
        for count in working.quantities[:3]
    ]
    yield from (first + second for (one, first), (other, second) in combinations(lines, 2) if one is not other)


def _differences(working: Working) -> Iterator[float]:
    said = [value.base for value in working.near]
    for first, second in combinations(working.terms, 2):
        deducts = working.is_money and any(term.named and term.label & _DEDUCTED for term in (first, second))
        if working.compares or deducts or (first.value.base in said and second.value.base in said):
            gap = abs(first.value.base - second.value.base)
            yield gap
            if working.is_money:
                others = working.terms if working.settles else working.addends if working.totals else []
                thirds = [third.value.base for third in others[:4] if third not in (first, second)]
                yield from (gap * count for count in working.quantities)
                yield from (gap + sign * third for third in thirds for sign in (1, -1))
    if working.compares and working.is_money:
        for term, product in working.products:
            yield from (abs(product - other.value.base) for other in working.terms if other is not term)


def _columns(working: Working) -> Iterator[float]:
    """The sum of one field over all the records of a list, alone or by each record's quantity."""
    columns: dict[object, list[float]] = {}
    for fact in working.operands.facts.all if working.totals else ():
        if len(fact.record.siblings) > 1 and fact.value.is_amount and fact.entry.is_bare and not fact.in_key:
            column = columns.setdefault((id(fact.record.siblings), fact.entry.key), [0, 0])
            column[0] += fact.value.base
            column[1] += fact.value.base * (fact.record.quantity or 1)
    fees = [0, *(sign * term.value.base for term in working.terms for sign in (1, -1) if term.label)]
    return (total + fee for column in columns.values() for total in column for fee in fees)


def _shares(working: Working) -> list[tuple[float, ...]]:
    """What each percentage multiplies by. JSON may give one with no sign: `"tax_rate": 0.06`, `"discount": 20`."""
    around = working.claim.around
    called = (
        working.totals or working.compares or any(term in _SHARES or term.startswith("@charge.") for term in around)
    )
    called = called and working.is_money
    rates = working.operands.pick(("percent",), 3, working.near)
    shares = [
        (rate.value.amount / 100, rate.value.unit == "off" or "@measure.discount" in rate.label)
        for rate in rates
        if called or rate.value in working.operands.stated or (working.is_money and rate.value.unit == "off")
    ]
    for fact in working.operands.in_play[:40] if called else ():
        amount, is_off = fact.value.amount, "@measure.discount" in fact.label
        if fact.value.kind == "number" and (amount < 100 if is_off else amount < 1 and "@general.rate" in fact.label):
            shares.append((amount if amount < 1 else amount / 100, is_off))
    return [(share, 1 - share) if is_off else (share, 1 - share, 1 + share) for share, is_off in shares[:4]]


def _divisors(working: Working) -> list[float]:
    prices = [fact.clause for fact in working.operands.in_play[:12] if fact.value.kind == "money" and fact.clause]
    packs = [
        [value.amount for value in price.sentence.values if value.is_amount and value.kind != "money"]
        for price in prices
    ]
    sizes = [size for pack in packs for size in (*pack, prod(pack)) if size > 1]  # "5 meals for £40"
    return [
        *working.quantities,
        *sizes,
        *(parts for term, parts in _PARTS_OF_A_YEAR.items() if term in working.claim.label),
    ]


def _is_given_directly(working: Working) -> bool:
    """With a field for the average, "人均60元" is that field's value or wrong."""
    label = working.claim.label
    fields = (fact for fact in working.operands.in_play[:40] if not fact.is_prose)
    return not working.near and any(len(fact.label & label) > 1 for fact in fields)


def _percentages(working: Working) -> Iterator[float]:
    rates = [operand.value.amount for operand in working.operands.pick(("percent",), 4, working.near)]
    if working.compares:
        yield from (100 - rate for rate in rates)
        yield from (abs(first - second) for first, second in combinations(rates, 2))
    if working.totals or working.near:
        yield from (rate * count for rate in rates for count in working.quantities)
    if working.totals:
        yield from (first + second for first, second in combinations(rates, 2))
    bases = [term.value.base for term in working.terms[:4]]
    bases += [12 * base for base in bases] if "@period.year" in working.claim.around else []
    for first, second in combinations(bases, 2):
        if low := min(first, second):
            share = 100 * low / max(first, second)
            yield from (share, 100 - share, round(share), round(100 - share))
