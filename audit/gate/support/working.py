"""What one claim may be worked out from: its amounts and quantities, and the operations that its words call for."""

from collections.abc import Sequence
from itertools import combinations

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
_ONCE = frozenset({"@charge.shipping", "@charge.callout", "@topic.flat"})
_QUANTITIES = frozenset(
    {"@general.quantity", "@measure.people", "@measure.sessions", "@measure.used", "@measure.balance"}
)
_PERIODS = {"@period.year": 12, "@period.quarter": 3}
_SMALLER_UNIT = {518400: 43200, 10080: MINUTES_A_DAY, 1: 60}  # years count in months too, and minutes in hours


class Working:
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
        if self.is_money and self.totals and not counts:  # `"bed": 3200` is no number of beds
            picked += [
                term for term in self.operands.pick(("count",), 3) if term.value.amount > 500 and not term.value.unit
            ]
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
        elif counts and self._is_tiered():
            factors += [count - free for count in counts[:2] for free in (1, *allowed[:3]) if count > free]
        terms = [term for term in self.terms if not is_charged_once(term)] or self.terms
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


def _are_theirs(record: Record, items: list[object]) -> bool:
    """`"fuels": ["gas", "electricity"]` in a profile is a quantity of two."""
    return record.source.kind == "profile" and len(items) > 1


def is_charged_once(term: Operand) -> bool:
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
