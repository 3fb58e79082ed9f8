"""Prices by the stretch: "£2 for the first hour, then £1.50 for each half hour or part of one"."""

from collections.abc import Iterator
from math import ceil

from audit.gate.reading.facts import Fact
from audit.gate.reading.value import Value
from audit.gate.support.working import Working

_METERED = ("duration", "distance", "weight")
_MAX_PRICES = 6


def metered(working: Working) -> Iterator[float]:
    """The whole price of a length that somebody named, its part beyond the first stretch, and that part's length."""
    asked = working.claim.setting.dialogue.message.values
    used = next((value for value in (*asked, *working.near) if value.kind in _METERED and not value.vague), None)
    if used is None or not (working.is_money or working.value.kind == used.kind):
        return
    prices = [fact for fact in working.operands.in_play if fact.value.kind == "money" and fact.clause][:_MAX_PRICES]
    stretches = [(price, stretch) for price in prices if (stretch := _stretch(price, used.kind))]
    rates = [(price, stretch) for price, stretch in stretches if "@general.each" in price.label]
    firsts = [(price.value.base, stretch.base) for price, stretch in stretches if (price, stretch) not in rates]
    for rate, step in rates:
        for fee, covered in firsts or [(0, 0)]:
            rest = ceil((used.base - covered) / step.base) * rate.value.base
            yield from (fee + rest, rest) if working.is_money else (used.base - covered,)


def _stretch(price: Fact, kind: str) -> Value | None:
    """What a price is for: the one length in its clause."""
    lengths = [value for value in price.clause.values if value.kind == kind and value.base] if price.clause else []
    return lengths[0] if len(lengths) == 1 else None
