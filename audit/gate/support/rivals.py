"""What else in the evidence a claim could have meant, beside the fact that holds its value."""

from collections.abc import Iterator

from audit.gate.lexicon.words import word_set
from audit.gate.reading.facts import Fact, Statement
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import concepts
from audit.gate.reading.value import DAYS, MOMENTS, Value, comparable, same
from audit.gate.support.binding import outbids, specific
from audit.gate.support.claim import Claim

_ID_WORDS = word_set("ends_id_key")
_MAX_SAID = 6
_SUMS = frozenset(f"@measure.{name}" for name in ("total", "balance", "paid", "limit", "discount", "original"))


def competes(rival: Fact, holder: Fact) -> bool:
    """Whether a reply that gives the holder's value might have meant the rival's."""
    ours, theirs = holder.value, rival.value
    if not rival.source.ok or rival.in_key or rival.record.is_argument:
        return False
    is_length = theirs.kind == "duration" and theirs.unit and rival.clause and len(rival.clause.values) == 1
    if (
        theirs.vague
        and theirs.kind != "weekday"
        and not is_length
        and not (rival.entry.is_bare and holder.entry.is_bare)
    ):
        return False
    if theirs.kind == "date" and not theirs.date[2] and not ours.date[1]:
        return False  # a month is no other day
    if holder.record.is_argument and rival.source is not holder.source:
        return False
    if rival.entry.key.name and rival.entry.key is holder.entry.key:
        return rival.record is not holder.record or not rival.entry.is_bare or rival.entry is holder.entry
    if theirs.kind == "number" and rival.entry.is_name and (not rival.entry.is_bare or _is_an_id(rival, holder)):
        return False
    if ours.kind != theirs.kind and ours.kind not in DAYS:
        if ours.kind == "duration" and "@general.each" in rival.label:
            return False  # `dog_per_night` is no number of nights
        is_other_measure = theirs.kind == "number" and bool(concepts(rival.label, "measure") - _SUMS)
        return (
            ours.is_amount
            and theirs.is_amount
            and rival.entry.is_bare
            and holder.entry.is_bare
            and not is_other_measure
        )
    return ours.kind != "count" or not (ours.unit and theirs.unit) or ours.unit == theirs.unit


def _is_an_id(rival: Fact, holder: Fact) -> bool:
    """Its key says so, or it is digits as text where the holder's text has a unit."""
    return not _ID_WORDS.isdisjoint(rival.entry.key.words[-1:]) or (holder.entry.is_name and bool(holder.value.unit))


def is_accounted_for(claim: Claim, rival: Fact, holder: Fact) -> bool:
    """In "the 1,200-gem pack is $15" the word for the rival's field goes with the holder's own 1,200."""
    if rival.record is holder.record or rival.is_prose or rival.entry.key is holder.entry.key:
        return False
    own = [value for entry in holder.record.entries if entry.key is rival.entry.key for value in entry.values]
    return any(same(said, value) for said in claim.clause.values if said is not claim.value for value in own)


def is_picked_out(claim: Claim, rival: Fact, holder: Fact) -> bool:
    """A small number names no record by itself. With its field's word it does: "for 3 users"."""
    if rival.entry.key is not holder.entry.key or rival.record is holder.record or rival.is_prose:
        return False
    message = claim.setting.dialogue.message
    for clauses in ([claim.clause], claim.sentence.clauses[: claim.clause.index][-1:], message.clauses):
        said = [(clause, value) for clause in clauses for value in clause.values if value is not claim.value]
        ours, theirs = (_has_any(fact, said[:_MAX_SAID]) for fact in (holder, rival))
        if ours or theirs or not claim.is_answer or len(claim.sentence.values) > 2:
            return theirs and not ours and (clauses is not message.clauses or not _is_named(claim, holder, rival))
    return False


def _has_any(fact: Fact, said: list[tuple[Clause, Value]]) -> bool:
    """Whether another field of the fact's record holds one of the values, and has a word that stands beside it."""
    fields = [entry for entry in fact.record.entries if entry.is_bare and entry.key is not fact.entry.key]
    for clause, value in said:
        first, after = clause.word_at(value.start), clause.word_at(value.end)
        words = clause.terms_between(first - 1, after + 1 + ("-" in clause.words[after : after + 1]))
        named = [entry for entry in fields if not words.isdisjoint(entry.key.own)]
        if any(same(value, own) for entry in named for own in entry.values):
            return True
    return False


def _is_named(claim: Claim, holder: Fact, rival: Fact) -> bool:
    return not specific(holder.record.terms - rival.record.terms - set(holder.value.terms)).isdisjoint(claim.around)


def is_part_of_name(claim: Claim, holder: Fact) -> bool:
    """The 7 of 7天酒店 and the 15 of iPhone 15 go with the words beside them."""
    passage, value = holder.entry.passage, claim.value
    if not passage or not value or not holder.entry.is_name or holder.entry.is_bare or value.kind in MOMENTS:
        return False
    text, said = passage.text, claim.clause.passage.text
    before, after = text[: holder.value.start][-3:], text[holder.value.end :][:3]
    sides = [said[: value.start].endswith(before)] * len(before[:1]) + [said[value.end :].startswith(after)] * len(
        after[:1]
    )
    return len(passage.values) == 1 and (any(sides) if "@general.name" in holder.entry.key.own else all(sides))


def supersedes(claim: Claim, rival: Fact, holder: Fact) -> bool:
    """The same look-up was made again, and the same record now says otherwise."""
    first, second = holder.source, rival.source
    if (
        second.index <= first.index
        or not first.name
        or first.name != second.name
        or first.arguments != second.arguments
    ):
        return False
    if (
        holder.is_prose
        or rival.entry.key is not holder.entry.key
        or claim.clause.has("cue.former")
        or not first.is_look_up
    ):
        return False
    return (
        holder.record.identity == rival.record.identity
        and len(rival.record.siblings) == len(holder.record.siblings) == 1
    )


def without_value(holder: Fact) -> Iterator[Statement]:
    """The same field of other records, where it holds nothing like the value: "to be arranged"."""
    for record in holder.record.siblings:
        for entry in record.entries:
            if entry.key is holder.entry.key and not any(comparable(holder.value, value) for value in entry.values):
                yield Statement(entry)


def is_meant(claim: Claim, blank: Statement, holder: Fact) -> bool:
    """The claim is about a field that is empty: another of the same record, or the same one of another record."""
    if blank.record is holder.record:
        return not specific(blank.label).isdisjoint(claim.label) and outbids(claim, blank, holder)
    return blank.entry.key is holder.entry.key and outbids(claim, blank, holder, holder.entry.terms)
