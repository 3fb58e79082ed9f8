"""Amounts that are one step from figures out in the open, which chance would seldom give."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from audit.gate.reading.value import UNMEASURED, Value
from audit.gate.support.working import Working


def shown(working: Working) -> Iterator[float]:
    """One step from figures that the reply itself gives or the customer did, whatever their units."""
    value, operands = working.value, working.operands
    is_called = working.totals or working.compares or working.claim.sentence.has("cue.so", "cue.buys", "cue.each")
    if value.kind == "percent" or (value.amount <= 12 and not is_called):
        return
    is_weighed = any(other.kind == "weight" for other in working.near) or working.claim.clause.has("by_weight")
    if working.is_money and is_weighed:  # by the 斤 and by the kilo
        yield from (term.value.base * factor for term in working.terms for factor in (0.5, 2) if not working.quantities)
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


def beside(working: Working) -> Iterator[float]:
    """One step from a supported figure in its own sentence: a reply that shows its working needs no word for it."""
    value, operands = working.value, working.operands
    if value.kind == "count" and len(parts := [part.amount for part in working.near if part.kind == "count"]) > 1:
        yield sum(parts)  # "3 chargers: 2 fast and 1 slow"
    own = [figure for figure in operands.figures if figure in working.near]
    if not own or value.kind == "percent":
        return
    others = [operand.value for operand in operands.pick(("money", "number", "count", value.kind), 5, working.near)]
    is_odd = value.amount > 12 or working.totals or working.compares  # chance would give too many small numbers
    for first, second in product(own, others) if is_odd else ():
        if first.amount != second.amount and second.amount:
            yield from (result * value.scale for result in _steps(first, second, value))
    if value.kind == "count":  # how many make up a tonne, a kilo or a litre
        yield from (1000 / figure.amount for figure in own if figure.kind in ("weight", "volume"))
    prices = [figure.base for figure in own if figure.kind == "money"] if working.is_money else []
    for (rate, fee), count in product(permutations(prices, 2), working.quantities[:2]):
        yield from (fee + rate * count, fee + rate * (count - 1))


def readings(working: Working) -> Iterator[float]:
    """What a meter ran between two readings needs no word for a difference: no chance gives so odd a number."""
    if working.value.kind in UNMEASURED and working.value.amount > 12:
        figures = [term.value.base for term in working.operands.pick(("number",), 4, working.near)]
        yield from (abs(first - second) for first, second in combinations(figures, 2) if min(first, second) > 100)


def temperatures(working: Working) -> Iterator[float]:
    """Celsius in Fahrenheit and the reverse, to the degree."""
    if (unit := working.value.unit) in ("°f", "℉", "°c", "℃"):
        degrees = [term.value.base for term in working.operands.pick(("number",), 4, working.near)]
        yield from (round(one * 1.8 + 32 if unit in ("°f", "℉") else (one - 32) / 1.8) for one in degrees)


def _steps(first: Value, second: Value, result: Value) -> Iterator[float]:
    kinds = {first.kind, second.kind}
    if kinds <= {result.kind, "number"} and first.scale == second.scale == result.scale:
        yield from (first.amount + second.amount, abs(first.amount - second.amount))
    if kinds != {"money"} and first.amount > second.amount >= 10:
        yield first.amount / second.amount
