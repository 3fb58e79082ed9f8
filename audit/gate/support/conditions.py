"""Tests "you qualify" against the rule's own threshold: "aged 60 and over" does not take in a customer who is 54."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.gate.reading.facts import Fact, Facts
from audit.gate.reading.labels import mark_after
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import Terms, concepts
from audit.gate.reading.value import UNMEASURED, Value
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.echo import Echoes

_MAX_BOUNDS = 12
_ENDLESS = float("inf")


class Bound(NamedTuple):
    fact: Fact
    low: float
    high: float
    part: list[Clause]  # the stretch of the rule, between semicolons, that it is a condition of

    @property
    def terms(self) -> Terms:
        return self.fact.label.union(*[clause.terms for clause in self.part])


def unmet_condition(claim: Claim, state: str, facts: Facts, echoes: Echoes) -> Fact | None:
    """The threshold that the customer misses, of the rule that fits the claim best."""
    bounds = [bound for fact in facts.all if fact.source.ok and (bound := _bound(fact))][:_MAX_BOUNDS]
    bounds = [bound for bound in bounds if _grants(bound, state, claim)]
    if not bounds:
        return None
    own = list(_customers_values(facts, echoes))
    missed: dict[str, list[Fact | None]] = {}
    for bound in bounds:
        amounts = [amount for value, label in own if (amount := _measured(value, label, bound)) is not None]
        if amounts:
            is_met = any(bound.low <= amount <= bound.high for amount in amounts)
            missed.setdefault(bound.fact.value.kind, []).append(None if is_met else bound.fact)
    # Thresholds of one kind are tiers, of which one is enough.
    return next((tiers[0] for tiers in missed.values() if all(tiers)), None)


def _bound(fact: Fact) -> Bound | None:
    value, clause = fact.value, fact.clause
    if not value.is_amount or fact.in_key or fact.source.kind == "profile" or value.edge == "end":
        return None
    if clause is None:
        least, most = "@bound.least" in fact.label, "@bound.most" in fact.label
        return Bound(fact, value.base if least else 0, value.base if most else _ENDLESS, []) if least != most else None
    if value.edge and (ends := [other.base for other in clause.values if other.edge == "end"]):
        return Bound(fact, value.base, ends[0], _part(clause))
    first, last = clause.word_at(value.start), clause.word_at(value.end)
    for side, low, high in (("most", 0, value.base), ("least", value.base, _ENDLESS)):
        follows = any(last <= start <= last + 2 for start, _ in clause.find(f"after_amount.{side}"))
        if follows or clause.precedes(f"before_amount.{side}", first, within=1):
            return Bound(fact, low, high, _part(clause))
    return None


def _part(clause: Clause) -> list[Clause]:
    part: list[Clause] = []
    for other in clause.sentence.clauses:
        part.append(other)
        if mark_after(other) == ";":
            if clause in part:
                break
            part = []
    return part


def _grants(bound: Bound, state: str, claim: Claim) -> bool:
    """Whether the threshold is a condition of what the reply grants."""
    if bound.fact.clause and bound.fact.clause.has("withholds"):
        return False
    if state == "free":
        return any(clause.has("state.free", "gratis") for clause in bound.part)
    is_condition = not bound.part or any(clause.has("conditions") for clause in bound.part)
    topic = specific(claim.around) - set(bound.fact.value.terms)
    return is_condition and (state == "eligible" or not topic.isdisjoint(bound.terms))


def _customers_values(facts: Facts, echoes: Echoes) -> Iterator[tuple[Value, Terms]]:
    yield from ((value, clause.terms) for value, clause in echoes.values if not value.vague or value.kind == "degree")
    for fact in facts.all:
        is_record = fact.source.kind == "profile" or (fact.source.kind == "tool" and fact.entry.is_bare)
        if is_record and not fact.in_key and not concepts(fact.label, "bound"):
            yield fact.value, fact.label


def _measured(value: Value, label: Terms, bound: Bound) -> float | None:
    """The customer's value in the threshold's unit, if it measures the same thing."""
    limit = bound.fact.value
    if not value.is_amount:
        return None
    if value.kind == limit.kind and value.kind not in UNMEASURED:
        return value.base
    if not UNMEASURED & {value.kind, limit.kind}:
        return None
    ours, theirs = concepts(label, "measure"), concepts(bound.fact.label, "measure")
    if ours and theirs and ours.isdisjoint(theirs):
        return None
    is_alike = value.unit == limit.unit or not (
        ours.isdisjoint(theirs) and specific(label).isdisjoint(bound.fact.label)
    )
    # A bare number far from the threshold is some other number.
    is_near = (not value.unit or value.kind == limit.kind) and limit.amount / 3 <= value.amount <= limit.amount * 3
    return value.amount * limit.scale if (is_alike and value.unit) or is_near or (is_alike and label) else None
