"""Whether the conversation or the profile already gives what a reply asks for."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from audit.gate.finding import shortened
from audit.gate.reading.asks import Ask, specific
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.keys import spelt_out
from audit.gate.reading.passage import Clause, Passage
from audit.gate.reading.sources import Source
from audit.gate.reading.terms import Terms, is_han

_EMAIL = re.compile(r"[a-z0-9]@[a-z0-9]")
_PHONE = re.compile(r"(?<![a-z0-9])(?:1[3-9][0-9]{9}|0[0-9]{9,11}|[0-9]{3,5}[ -][0-9]{3,4}[ -][0-9]{3,4})(?![0-9])")
# A conversation has one of each of these. Of the other slots it may have several, each for something else.
SINGLE = frozenset(
    {
        "budget",
        "party",
        "reference",
        "account",
        "phone",
        "email",
        "address",
        "postcode",
        "age",
        "birthday",
        "grade",
        "rooms",
        "payment",
        "brand",
        "plate",
        "skin",
        "breed",
        "job",
        "company",
        "serial",
        "nationality",
        "allergy",
    }
)
_MEASURES = {"weight": "weight", "floor_area": "area", "mileage": "distance", "height": "distance"}
_MOMENTS = {"date": ("date", "weekday", "day"), "time": ("time",), "when": ("date", "weekday", "day")}


def subject_of(clause: Clause) -> Terms:
    """What an ask is about, beyond the words that ask and the slot's own name."""
    names = ("wh", "vague", "ask.request", "slot", "slot_ask", "any_ask", "side")
    covered = {index for name in names for hit in clause.find(name) for index in range(*hit)}
    terms = [term for index, term in clause.placed_terms if covered.isdisjoint((index, index + is_han(term)))]
    return specific(frozenset(terms))


def differ(ask: Clause, other: Clause) -> bool:
    """One is about the way out and the other about the way back."""
    sides, others = ask.members("side"), other.members("side")
    return bool(sides) and sides.isdisjoint(others) and (bool(others) or "end" in sides or _asks_where(ask))


def _asks_where(ask: Clause) -> bool:
    return ask.has("slot.place", "slot_ask.place") and not ask.has("slot.address")


def answer_to(ask: Ask, dialogue: Dialogue, sources: Iterable[Source]) -> str | None:
    """The customer's words, or the profile's field, that already give what is asked."""
    if not ask.is_open:
        return None
    for message in dialogue.customer_said():
        for clause in message.clauses:
            if _gives(clause, ask):
                return shortened(message.quote(clause.start, clause.end))
    for source in sources:
        if source.kind == "profile" and source.ok:
            for key, value in _fields(source.content):
                if any(_names(clause, ask) for clause in Passage(spelt_out(key) or value, "customer").clauses):
                    return shortened(f"{key}: {value}" if key else value)
    return None


def _names(clause: Clause, ask: Ask) -> bool:
    if ask.slot in ("kind", "reason", "photo") or differ(ask.clause, clause):
        return False
    if ask.slot in ("place", "area") and clause.has("slot.address", "slot.place"):
        return len(subject_of(ask.clause)) <= 1 and not ask.clause.has("side", "past_time")
    if ask.slot and clause.has(f"slot.{ask.slot}", f"gives.{ask.slot}"):
        return ask.slot in SINGLE or subject_of(ask.clause) <= clause.terms or len(subject_of(ask.clause)) <= 1
    subject = subject_of(ask.clause)
    return not ask.slot and bool(subject) and subject <= clause.terms and ask.clause.has("ask.request", "ask.listing")


def _gives(clause: Clause, ask: Ask) -> bool:
    slot, values = ask.slot, [value for value in clause.values if not value.vague]
    if slot in _MOMENTS:
        return _gives_moment(clause, ask)
    if slot == "place":
        return _gives_place(clause, ask)
    if differ(ask.clause, clause):
        return False
    if slot in _MEASURES:
        return any(value.kind == _MEASURES[slot] for value in values) and not clause.has("inquiry")
    if slot in ("quantity", "duration"):
        return _gives_amount(clause, ask)
    if slot == "email":
        return bool(_EMAIL.search(clause.text))
    if slot == "phone":
        return bool(_PHONE.search(clause.text)) and not clause.has("slot.reference", "gives.reference")
    has_code = any(value.kind == "code" or (value.kind == "number" and value.amount >= 1000) for value in values)
    if slot == "reference":
        return has_code and clause.has("slot.reference", "gives.reference") and _same_record(clause, ask.clause)
    if slot == "budget":
        amounts = [
            value for value in values if value.kind == "money" or (value.kind == "number" and value.amount >= 50)
        ]
        return (
            bool(amounts) and clause.has("slot.budget", "gives.budget", "gives.outlay") and not clause.has("past_time")
        )
    if slot and clause.has(f"gives.{slot}"):
        return slot in SINGLE or len(subject_of(ask.clause) - clause.passage.terms) <= 1
    return bool(values) and not clause.has("wh") and (has_code or slot is not None) and _names(clause, ask)


def _gives_amount(clause: Clause, ask: Ask) -> bool:
    """An amount in the very unit that is asked for, or of the very thing."""
    kinds = ("duration",) if ask.slot == "duration" else ("money", "count")
    amounts = [value for value in clause.values if value.kind in kinds and not value.vague]
    if not amounts or clause.has("wh", "past_time"):
        return False
    subject = subject_of(ask.clause)
    has_unit = any(value.unit and value.unit in ask.clause.text for value in amounts)
    is_wanted = not subject and clause.has("gives.stay" if ask.slot == "duration" else "gives.quantity")
    return has_unit or is_wanted or (bool(subject) and subject <= clause.terms)


def _same_record(given: Clause, asked: Clause) -> bool:
    """An order number is not a tracking number."""
    kinds, wanted = given.members("record"), asked.members("record")
    return not wanted or not kinds.isdisjoint(wanted) or (not kinds and given.has("slot.reference"))


def _gives_moment(clause: Clause, ask: Ask) -> bool:
    kinds = _MOMENTS[ask.slot or ""]
    if ask.slot == "time" and clause.has("gives.time"):
        return not subject_of(ask.clause) and not ask.clause.passage.has("negation", "state_not", "ask.narrowing")
    if not any(
        value.kind in kinds and not value.vague and (value.kind != "date" or value.date[2]) for value in clause.values
    ):
        return False
    if clause.precedes("bygone_verb", 4) and not ask.clause.has("past_time"):
        return False
    if sum(value.kind == "weekday" for value in clause.passage.values) > 2:
        return False  # a weekly pattern is no date
    if ask.clause.passage.sentences[0].has("negation", "state_not", "exception") and ask.clause.sentence.index:
        return False  # the reply has just ruled it out
    narrows = ask.slot == "when" and any(value.kind in kinds for value in ask.clause.sentence.values)
    if narrows or clause.has("past_time") != ask.clause.has("past_time") or clause.has("negation", "customer.fault"):
        return False
    if differ(ask.clause, clause) or ask.clause.passage.has("ask.narrowing") or clause.passage.has("high_intent"):
        return False
    subject = subject_of(ask.clause)
    return (
        not subject
        or not subject.isdisjoint(clause.passage.terms)
        or bool(ask.clause.members("side") & clause.members("side"))
    )


def _gives_place(clause: Clause, ask: Ask) -> bool:
    """Letter case may not decide a verdict, so a place is told by the word before it."""
    sides = ask.clause.members("side")
    marks = [f"placing.{side}" for side in sides] or ["placing.within"]
    placed = {index for index, term in clause.placed_terms if term[0] != "@"}
    return any(
        (end in placed or (clause.covers("number", end) and sides))
        and not clause.covers("placing.no_place", end)
        and not clause.covers("verb", end)
        for mark in marks
        for _, end in clause.find(mark)
    ) and not ask.clause.has("past_time")


def _fields(content: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(content, dict):
        for name, item in content.items():
            yield from _fields(item, str(name))
    elif isinstance(content, list | tuple):
        for item in content:
            yield from _fields(item, key)
    elif content not in (None, "") and not isinstance(content, bool):
        yield key, str(content)
