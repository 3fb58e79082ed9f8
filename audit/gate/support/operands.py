"""The values that are in play in a reply: its own, the customer's, and those of the records that are spoken of."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Fact
from audit.gate.reading.terms import GENERAL, Terms, concepts
from audit.gate.reading.value import MOMENTS, Value
from audit.gate.support.claim import Claim
from audit.gate.support.in_play import MAX_COMPARED, InPlay

_MAX_MOMENTS = 8
_MAX_FIGURES = 5
_MAX_LENGTHS = 5


class Operand(NamedTuple):
    value: Value
    named: bool  # the reply or the question gives its value or its field
    label: Terms = frozenset()


class Operands:
    def __init__(self, field: InPlay, stated: Sequence[Value], given: Sequence[Value], barred: Sequence[Value]) -> None:
        self._barred = barred  # what the reply has mistaken for another thing's, and so can derive nothing from
        self.facts = field.facts
        self.stated = stated  # by the reply, as far as they are supported
        self.given = given  # by the customer, newest first
        self._field = field

    def without(self, value: Value) -> "Operands":
        return Operands(self._field, self.stated, self.given, [*self._barred, value])

    @property
    def in_play(self) -> list[Fact]:
        return self._field.ranked

    def pick(self, kinds: Sequence[str], limit: int, near: Sequence[Value] = ()) -> list[Operand]:
        """Values of these kinds, each once. `near` are the values of the claim's sentence, which come first."""
        facts = [fact for fact in self.in_play if fact.value.kind in kinds and not _is_a_name(fact)][: 4 * limit]
        facts = [fact for fact in facts if not (fact.value.vague and fact.value.kind == "number")]
        labels = {fact.value.base: fact.label for fact in reversed(facts)}
        own = sorted((value for value in self.stated if value.kind in kinds), key=lambda value: value not in near)
        from_reply = [Operand(value, True, labels.get(value.base, frozenset())) for value in own]
        from_customer = [
            Operand(value, True) for value in self.given if value.kind in kinds and not self._counts(value)
        ]
        from_evidence = [
            Operand(fact.value, not self._field.topic.isdisjoint(fact.label), fact.label) for fact in facts
        ]
        picked: dict[object, Operand] = {}
        for operand in (*from_reply[: limit - 2], *from_customer[:2], *from_evidence, *from_customer[2:]):
            picked.setdefault((operand.value.base, operand.value.date, operand.value.readings), operand)
        barred = {value.base for value in self._barred}
        usable = (operand for operand in picked.values() if not self.is_a_name(operand.value))
        return [operand for operand in usable if operand.value.base not in barred][:limit]

    @lazy
    def figures(self) -> list[Value]:
        """The amounts that are out in the open."""
        said = (*self.stated[:_MAX_FIGURES], *self.given[:3])
        amounts = (value for value in said if value.is_amount and not self.is_a_name(value))
        return [value for value in amounts if value.base not in (0, 1, *(other.base for other in self._barred))]

    def is_a_name(self, value: Value) -> bool:
        """Whoever says it, the 60 of "model 60" is nothing to work with."""
        facts = self.facts.indexed_with(value) if value.kind == "number" and value.amount > 12 else []
        return bool(facts) and all(_is_a_name(fact) and "@measure.rating" not in fact.label for fact in facts)

    def _counts(self, value: Value) -> bool:
        """The customer's bare "8" is a quantity if the reply has "eight cases", and so nothing to add."""
        said = self._field.setting.reply.values
        return value.kind == "number" and any(other.kind == "count" and other.amount == value.amount for other in said)

    @lazy
    def moments(self) -> list[Value]:
        return [operand.value for operand in self.pick(sorted(MOMENTS), _MAX_MOMENTS)]

    @lazy
    def lengths(self) -> list[Value]:
        return [operand.value for operand in self.pick(("duration",), _MAX_LENGTHS)]


def parts_named(claim: Claim, value: Value, operands: Operands) -> list[Value]:
    """The prices that a total is said to be made of."""
    setting = claim.setting
    if value.kind == "money" and claim.clause.has("sum.adds"):
        added = [said for said in claim.clause.values if said.kind == "money" and said.start < value.start]
        if len(added) > 1 and len({said.base for said in added}) == len(added):
            return added
    if value.kind != "money" or not claim.is_answer or sum(said.kind == "money" for said in setting.reply.values) > 1:
        return []
    if any(
        part.has("negation", "sum.difference", "sum.settlement") for part in (claim.sentence, setting.dialogue.message)
    ):
        return []
    prices = [fact for fact in operands.in_play if _is_a_price(fact)][:MAX_COMPARED]
    said = (claim.label | setting.asked) - GENERAL
    if claim.clause.has("measure.total") and (previous := setting.dialogue.previous_reply) and not previous.values:
        said |= previous.terms - GENERAL  # "it goes by weight, plus labour"
    return [
        fact.value
        for fact in prices
        if not said.isdisjoint(fact.label.difference(*[other.label for other in prices if other is not fact]))
        or (claim.clause.has("with_fees") and concepts(fact.label, "charge"))
    ]


def _is_a_price(fact: Fact) -> bool:
    is_charge = fact.value.kind == "number" and bool(concepts(fact.entry.key.own, "charge"))
    return fact.value.amount >= 1 if is_charge else fact.value.kind == "money" and fact.value.amount > 0


def _is_a_name(fact: Fact) -> bool:
    """A house number or a model's number is nothing to add up, and neither is a rating."""
    if fact.value.kind != "number":
        return False
    return fact.in_key or (fact.entry.is_name and not fact.entry.is_bare) or "@measure.rating" in fact.label
