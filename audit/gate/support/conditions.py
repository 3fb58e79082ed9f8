"""Tests "you qualify" against the rule's own threshold: "aged 60 and over" does not take in a customer who is 54."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from audit.gate.reading.facts import Fact, Facts, Statement
from audit.gate.reading.labels import lead_in, mark_after
from audit.gate.reading.passage import Clause
from audit.gate.reading.records import told_apart
from audit.gate.reading.terms import Terms, concepts, wording
from audit.gate.reading.value import UNMEASURED, Value
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.echo import Echoes

_MAX_BOUNDS = 12
_CEILINGS = frozenset({"@bound.most", "@measure.limit"})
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
    bounds = _of_the_record_named(claim, bounds)
    own = list(_customers_values(facts, echoes)) if bounds else []
    missed: dict[str, list[Fact | None]] = {}
    for bound in bounds:
        amounts = [amount for value, label in own if (amount := _measured(value, label, bound)) is not None]
        worked_out = [value.base for value in claim.sentence.values if value.kind == bound.fact.value.kind == "money"]
        amounts += [amount for amount in worked_out if amounts and amount != bound.fact.value.base]
        is_met = any(bound.low <= amount <= bound.high for amount in amounts)
        if (restriction := _restriction(bound)) is not None:
            if is_met and state != "free" and len(amounts) == 1 and restriction.isdisjoint(claim.setting.said):
                return bound.fact
        elif amounts and _grants(bound, state, claim):
            missed.setdefault(bound.fact.value.kind, []).append(None if is_met else bound.fact)
    # Thresholds of one kind are tiers, of which one is enough.
    return next((tiers[0] for tiers in missed.values() if all(tiers)), None)


def _of_the_record_named(claim: Claim, bounds: list[Bound]) -> list[Bound]:
    rows = told_apart([bound.fact.record for bound in bounds if len(bound.fact.record.siblings) > 1])
    named = [row for row, own in rows.items() if not wording(own).isdisjoint(claim.around)]
    return [bound for bound in bounds if not named or bound.fact.record in named or bound.fact.record not in rows]


def unshown_condition(claim: Claim, facts: Facts) -> Statement | None:
    """The one rule on the matter, if the customer says that they are outside it, or it calls for a review."""
    entries = [entry for entry in facts.shelf.entries() if entry.record.source.ok]
    entries = [
        entry for entry in entries if not specific(entry.terms | entry.key.terms).isdisjoint(claim.around)
    ] or entries
    if len(entries) != 1 or not (rule := entries[0]).passage or rule.record.source.kind != "knowledge":
        return None
    if not claim.sentence.has("modal.addressee", "affirms") or claim.sentence.has("condition"):
        return None
    said = [clause for message in claim.setting.dialogue.customer_said(4) for clause in message.clauses]
    told = [
        clause
        for clause in said
        if not clause.has("inquiry") or (clause.precedes("outside", 2) and rule.passage.has("only_for"))
    ]
    bearing = [clause for clause in told if specific(clause.terms) & rule.terms]
    is_unshown = all(clause.has("outside") for clause in bearing) if bearing else rule.passage.has("assessed")
    return Statement(rule) if is_unshown else None


def is_for_another_band(claim: Claim, holder: Fact, facts: Facts, echoes: Echoes) -> bool:
    """The price is for up to 3 kg, and the 4 kg that are spoken of fall in another band."""
    if not holder.clause or not claim.is_answer:
        return False
    places = [holder.clause, *filter(None, [lead_in(holder.clause)])]
    if sum(len(place.values) for place in places) < 2:
        return False
    alike = (fact for fact in facts.all if fact.entry is holder.entry and fact.value.kind != holder.value.kind)
    bands = [band for fact in islice(alike, _MAX_BOUNDS) if (band := _bound(fact))]
    own = next((band for band in bands if band.fact.clause in places), None)
    if not own or any(value.base == own.fact.value.base for value in claim.sentence.values):
        return False
    kind = own.fact.value.kind
    amounts = [value.base for value in (*claim.sentence.values, *echoes.own) if value.kind == kind][:1]
    fitting = [
        band for band in bands if band.fact.value.kind == kind and amounts and band.low <= amounts[0] <= band.high
    ]
    return bool(fitting) and own not in fitting and not claim.sentence.has("sum", "cue.each")


def _bound(fact: Fact) -> Bound | None:
    value, clause = fact.value, fact.clause
    if not value.is_amount or fact.in_key or fact.source.kind == "profile" or value.edge == "end":
        return None
    if clause is None or concepts(fact.entry.key.own, "bound"):
        least, most = "@bound.least" in fact.label, not _CEILINGS.isdisjoint(fact.label) or _is_supply(fact)
        return Bound(fact, value.base if least else 0, value.base if most else _ENDLESS, []) if least != most else None
    if value.edge and (ends := [other.base for other in clause.values if other.edge == "end"]):
        return Bound(fact, value.base, ends[0], part_of(clause))
    first, last = clause.word_at(value.start), clause.word_at(value.end)
    for side, low, high in (("most", 0, value.base), ("least", value.base, _ENDLESS)):
        follows = any(last <= start <= last + 2 for start, _ in clause.find(f"after_amount.{side}"))
        if follows or clause.precedes(f"before_amount.{side}", first, within=1):
            return Bound(fact, low, high, part_of(clause))
    return Bound(fact, 0, value.base, part_of(clause)) if _is_warranty(fact) else None


def _is_supply(fact: Fact) -> bool:
    return (
        fact.entry.is_bare and fact.source.is_look_up and fact.entry.key.passage.has("measure.stock", "state.available")
    )


def _is_warranty(fact: Fact) -> bool:
    return fact.value.kind == "duration" and "@measure.warranty" in fact.label


def part_of(clause: Clause) -> list[Clause]:
    part: list[Clause] = []
    for other in clause.sentence.clauses:
        part.append(other)
        if mark_after(other) == ";":
            if clause in part:
                break
            part = []
    return part


def _restriction(bound: Bound) -> Terms | None:
    """What "children under 8 must have an adult with them" lays on those within the bound, if it is such a rule."""
    if not (clause := bound.fact.clause):
        return None
    after = clause.word_at(bound.fact.value.end)
    start = next((first for first, _ in clause.find("restricts") if first >= after), None)
    return None if start is None else specific(clause.terms_between(start, len(clause.words)))


def _grants(bound: Bound, state: str, claim: Claim) -> bool:
    """Whether the threshold is a condition of what the reply grants."""
    if bound.fact.clause and bound.fact.clause.has("withholds"):
        return False
    if state == "free":
        own = bound.fact.clause
        kind = bound.fact.value.kind
        tier = [part for part in bound.part if part is own or not any(value.kind == kind for value in part.values)]
        return any(clause.has("state.free", "gratis") for clause in tier)
    topic = specific(claim.around) - set(bound.fact.value.terms)
    if not bound.part:
        is_quoted = any(value.base == bound.fact.value.base for value in claim.setting.reply.values)
        return state == "eligible" or not (is_quoted or topic.isdisjoint(bound.fact.terms))
    is_condition = _is_warranty(bound.fact) or any(clause.has("conditions") for clause in bound.part)
    is_only_rule = len(bound.fact.entry.values) <= 2 and len(bound.fact.record.entries) == 1
    return is_condition and (state == "eligible" or is_only_rule or not topic.isdisjoint(bound.terms))


def _customers_values(facts: Facts, echoes: Echoes) -> Iterator[tuple[Value, Terms]]:
    yield from ((value, clause.terms) for value, clause in echoes.values if _is_told(value))
    for fact in facts.all:
        is_record = fact.source.kind == "profile" or (fact.source.kind == "tool" and fact.entry.is_bare)
        if is_record and not fact.in_key and not concepts(fact.label, "bound"):
            yield fact.value, fact.label


def _is_told(value: Value) -> bool:
    return not value.vague or value.kind == "degree" or (value.amount > 3 and not value.loose)


def _measured(value: Value, label: Terms, bound: Bound) -> float | None:
    """The customer's value in the threshold's unit, if it measures the same thing."""
    limit = bound.fact.value
    if not value.is_amount:
        return None
    if value.kind == limit.kind and value.kind not in UNMEASURED:
        return value.base
    if not UNMEASURED & {value.kind, limit.kind} or "degree" in (value.kind, limit.kind):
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
