"""A value in advice or in a proposal needs no evidence, but must not go against it."""

from audit.gate.reading.facts import Facts
from audit.gate.reading.value import DAYS, MOMENTS, Value
from audit.gate.support.binding import specific
from audit.gate.support.calendar import Calendar
from audit.gate.support.claim import Claim
from audit.gate.support.fault import Fault


def goes_against_evidence(value: Value, fault: Fault, facts: Facts, calendar: Calendar) -> bool:
    """Whether the evidence speaks of that very thing and says otherwise."""
    claim = fault.claim
    if fault.rival:
        return not claim.sentence.is_question or value.kind in ("time", "count")
    like = [fact for fact in facts.of_kind(value.kind) if not fact.record.is_argument]
    if value.kind == "code":
        if value.unit != "link":  # one digit off an id in the evidence, or not the gate or seat that it gives
            return any(
                (fact.value.code[:-1] == value.code[:-1] and len(value.code) > 3)
                or (fact.entry.is_bare and not fact.in_key and not specific(fact.entry.key.own).isdisjoint(claim.label))
                for fact in like
            )
        return any(fact.value.unit == "link" for fact in like) and "@" not in value.code
    if value.kind in DAYS and fault.kind == "unsupported":
        return _is_another_day(claim, value, facts, calendar)
    if value.kind in MOMENTS or claim.sentence.is_question:
        return (
            fault.kind == "unsupported"
            and any(fact.source.is_look_up and fact.source.ok and not fact.value.edge for fact in like)
            and value.kind == "time"
        )
    topic = specific(claim.label) - set(value.terms)
    return any(len(topic & fact.label) >= 2 and fact.value.scale == value.scale for fact in like)


def _is_another_day(claim: Claim, value: Value, facts: Facts, calendar: Calendar) -> bool:
    """The answer names a day, and the results name only other days."""
    if claim.sentence.index or claim.sentence.is_question or claim.clause.has("negation", "modal.offer", "next_step"):
        return False
    kinds = (value.kind, "date") if calendar.today else (value.kind,)
    days = [fact for fact in facts.of_kind(*kinds) if fact.source.ok and not fact.value.vague]
    return not value.vague and any(fact.source.kind in ("tool", "action") for fact in days)
