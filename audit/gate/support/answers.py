"""Whether what a reply asks has been asked before, or is already known."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import Any

from audit.gate.finding import shortened
from audit.gate.lexicon.matcher import END
from audit.gate.lexicon.words import STOP_WORDS, stem
from audit.gate.reading.asks import Ask, open_asks, specific
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.keys import spelt_out
from audit.gate.reading.passage import Clause, Passage
from audit.gate.reading.sources import Source
from audit.gate.reading.terms import Terms, is_han, wording

MAX_ASKS = 8  # of one message; each is compared with every earlier one
_EMAIL = re.compile(r"[a-z0-9]@[a-z0-9]")
_PHONE = re.compile(r"(?<![a-z0-9])(?:1[3-9][0-9]{9}|0[0-9]{9,11}|[0-9]{3,5}[ -][0-9]{3,4}[ -][0-9]{3,4})(?![0-9])")
# A conversation has one of each of these. Of the other slots it may have several, each for something else.
_SINGLE = frozenset(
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
_SELDOM_TWO = frozenset({"size", "colour", "name", "model", "weight", "height", "floor_area", "mileage"})
_ALIKE = (
    {"place", "address"},
    {"place", "area"},
    {"when", "date"},
    {"when", "time"},
    {"age", "birthday"},
    {"party", "quantity"},
)
_MEASURES = {"weight": "weight", "floor_area": "area", "mileage": "distance", "height": "distance"}
_MOMENTS = {"date": ("date", "weekday", "day"), "time": ("time",), "when": ("date", "weekday", "day")}


def subject_of(clause: Clause) -> Terms:
    """What an ask is about, beyond the words that ask and the slot's own name."""
    names = ("wh", "vague", "ask.request", "slot", "slot_ask", "any_ask", "side")
    covered = {index for name in names for hit in clause.find(name) for index in range(*hit)}
    terms = [term for index, term in clause.placed_terms if covered.isdisjoint((index, index + is_han(term)))]
    return specific(frozenset(terms))


def asked_before(ask: Ask, dialogue: Dialogue) -> bool:
    earlier = (old for passage in dialogue.agent_said(8) for old in islice(open_asks(passage), MAX_ASKS))
    return any(_is_same(ask, old) for old in earlier)


def _is_same(ask: Ask, earlier: Ask) -> bool:
    clause, before = ask.clause, earlier.clause
    if clause.has("ask.experience") and before.has("ask.experience"):
        own, old = (specific(part.terms - _spanned(part, "ask.experience")) for part in (clause, before))
        return _overlap(own, old) or not own.isdisjoint(before.terms)
    is_other_side = _differ(clause, before) and before.has("side")
    if not clause.values and not is_other_side and not _wanted(clause).isdisjoint(_wanted(before)):
        return True
    if _differ(clause, before) or ask.is_open != earlier.is_open:
        return False
    if {value.terms for value in clause.values if not value.vague} - {value.terms for value in before.sentence.values}:
        return False
    subject, old_subject = subject_of(clause), subject_of(before)
    if ask.slot and earlier.slot:
        if ask.slot != earlier.slot:
            # "When?" after "What day?" is the same question. "What time?" after "When?" narrows it.
            is_alike = ask.slot in ("when", "place", "date") and {ask.slot, earlier.slot} in _ALIKE
            return is_alike and _overlap(subject, old_subject) and clause.members("side") <= before.members("side")
        if earlier.things > 1 and ask.things == 1:
            return False
        if ask.slot in _SINGLE | _SELDOM_TWO or _overlap(subject, old_subject):
            return True
        return ask.slot == "quantity" and not wording(ask.terms).isdisjoint(earlier.terms)
    own, old = wording(ask.terms), wording(earlier.terms)
    if ask.slot or earlier.slot or not subject or not old_subject:
        return bool(own) and len(own & old) >= 0.75 * len(own | old)
    shared = len(subject & old_subject)
    if not ask.is_open and shared >= 2 and not is_han(clause.text) and not clause.has("modal.offer"):
        return 2 * shared >= len(subject)
    return shared >= (0.6 if ask.is_open else 0.75) * max(len(subject), len(old_subject)) or (
        ask.is_open and shared == len(subject)
    )


def _wanted(clause: Clause) -> set[str]:
    """What a "which" or an "or" chooses among: the year of "which tax year", the 分店 of 东区还是西区分店."""
    words = clause.words
    if clause.has("slot", "slot_ask"):
        return set()
    if choosing := clause.find("ask.choosing"):
        after = choosing[0][1]
        nouns = words[after : after + 1] if is_han(words[after]) else takewhile(_is_noun, words[after : after + 3])
        return set(map(stem, nouns)) - {END}
    return {words[-3]} if clause.has("ask.alternative") and is_han(words[-3]) else set()


def _is_noun(word: str) -> bool:
    return word.isalpha() and word not in STOP_WORDS


def _spanned(clause: Clause, name: str) -> Terms:
    return frozenset().union(*[clause.terms_between(start - 1, end) for start, end in clause.find(name)])


def _overlap(subject: Terms, other: Terms) -> bool:
    return not subject or not other or not subject.isdisjoint(other)


def _differ(ask: Clause, other: Clause) -> bool:
    """One is about the way out and the other about the way back."""
    sides, others = ask.members("side"), other.members("side")
    return (
        bool(sides)
        and sides.isdisjoint(others)
        and (bool(others) or "end" in sides or ask.has("slot.place", "slot_ask.place"))
    )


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
    if ask.slot in ("kind", "reason", "photo") or _differ(ask.clause, clause):
        return False
    if ask.slot in ("place", "area") and clause.has("slot.address", "slot.place"):
        return len(subject_of(ask.clause)) <= 1 and not ask.clause.has("side", "past_time")
    if ask.slot and clause.has(f"slot.{ask.slot}", f"gives.{ask.slot}"):
        return ask.slot in _SINGLE or subject_of(ask.clause) <= clause.terms or len(subject_of(ask.clause)) <= 1
    subject = subject_of(ask.clause)
    return not ask.slot and bool(subject) and subject <= clause.terms and ask.clause.has("ask.request", "ask.listing")


def _gives(clause: Clause, ask: Ask) -> bool:
    slot, values = ask.slot, [value for value in clause.values if not value.vague]
    if slot in _MOMENTS:
        return _gives_moment(clause, ask)
    if slot == "place":
        return _gives_place(clause, ask)
    if _differ(ask.clause, clause):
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
        return slot in _SINGLE or len(subject_of(ask.clause) - clause.passage.terms) <= 1
    return bool(values) and not clause.has("wh") and (has_code or slot is not None) and _names(clause, ask)


def _gives_amount(clause: Clause, ask: Ask) -> bool:
    """An amount in the very unit that is asked for, or of the very thing."""
    kinds = ("duration",) if ask.slot == "duration" else ("money", "count")
    amounts = [value for value in clause.values if value.kind in kinds and not value.vague]
    if not amounts or clause.has("wh", "past_time"):
        return False
    subject = subject_of(ask.clause)
    has_unit = any(value.unit and value.unit in ask.clause.text for value in amounts)
    is_stay = ask.slot == "duration" and not subject and clause.has("gives.stay")
    return has_unit or is_stay or (bool(subject) and subject <= clause.terms)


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
    if sum(value.kind == "weekday" for value in clause.passage.values) > 2:
        return False  # a weekly pattern is no date
    if ask.clause.passage.sentences[0].has("negation", "state_not", "exception") and ask.clause.sentence.index:
        return False  # the reply has just ruled it out
    narrows = ask.slot == "when" and any(value.kind in kinds for value in ask.clause.sentence.values)
    if narrows or clause.has("past_time") != ask.clause.has("past_time") or clause.has("negation", "customer.fault"):
        return False
    if _differ(ask.clause, clause) or ask.clause.passage.has("ask.narrowing") or clause.passage.has("high_intent"):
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
