"""Tells the values that a reply states from those that it only mentions: in advice, in a proposal, as unconfirmed."""

from typing import Literal

from audit.gate.lexicon.words import stem, word_set
from audit.gate.reading.deeds import is_asked
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import Terms, concepts
from audit.gate.reading.value import DAYS, MOMENTS, Value

# "stated" needs evidence. "suggested" needs none, but must not go against it. None is no claim at all.
Force = Literal["stated", "suggested"] | None

_OWN_PARTS = frozenset(map(stem, word_set("own_parts")))
_SCHEDULED = frozenset({"@leg.depart", "@leg.arrive", "@edge.start", "@edge.end", "@topic.restock", "@topic.renewal"})


def force_of(clause: Clause, value: Value, label: Terms) -> Force:
    if clause.has("unconfirmed") or _is_left_open(clause) or not _is_a_value(clause, value):
        return None
    if value.kind == "code":
        return "suggested" if value.unit == "link" or value.vague else "stated"
    if value.kind in ("money", "percent") or (clause.sentence.has("modal.read_back") and value.kind != "day"):
        return "stated"
    # "I can book Friday" proposes a day. "We can deliver on Friday" states one.
    is_offer = clause.has("modal.offer") and (not clause.has("we_can") or clause.sentence.has("modal.consent"))
    asks = is_proposed(clause) or is_offer
    if value.kind in DAYS and value.kind != "date":
        return _force_of_day(clause, value, label, asks=asks)
    if asks and (value.kind in MOMENTS or value.kind in ("count", "duration") or value.vague):
        return "suggested"
    if (
        clause.has("advice")
        and not clause.has("deadline")
        and not _is_statement(clause)
        and _can_be_advice(value, label)
    ):
        return "suggested"
    return "suggested" if value.kind == "time" and clause.has("recommends") else "stated"


def is_proposed(clause: Clause) -> bool:
    """It is asked or offered. In "it takes 3 hours, is that all right?" the first clause is neither."""
    earlier = clause.sentence.clauses[: clause.index + 1]
    return is_asked(clause) or (
        clause.sentence.mark == "?" and any(part.has("modal.offer", "proposes") for part in earlier)
    )


def _is_left_open(clause: Clause) -> bool:
    """A topic whose comment follows: "as for the 20% off, I can't confirm it"."""
    clauses = clause.sentence.clauses
    following = clauses[clause.index + 1] if clause.index + 1 < len(clauses) else None
    return bool(following and following.has("unconfirmed") and clause.has("topic_only"))


def _is_a_value(clause: Clause, value: Value) -> bool:
    if value.loose:
        return value.kind == "day" and (value.amount > 1 or clause.has("leg"))
    index = clause.word_at(value.start)
    if (
        clause.covers("emergency", index)
        and value.kind != "money"
        and not value.unit.strip("abcdefghijklmnopqrstuvwxyz")
    ):
        return "@measure.phone" not in clause.terms and not clause.has("advice") and value.kind != "code"
    if value.kind == "code":
        return True
    if value.kind in ("count", "number") and not clause.passage.text[value.start].isdigit() and value.amount <= 3:
        if value.kind == "number" and value.unit and value.amount > 1:
            return True  # "two degrees"
        return clause.has("cue.counting") and _counts_things(clause, value)
    if value.kind == "count" and value.amount < 10 and not _counts_things(clause, value):
        return False
    if value.vague and value.kind == "duration":
        return _is_a_length(clause, value, index)
    if value.vague and value.kind in ("weight", "volume") and clause.precedes("cue.contains", index, within=0):
        return not any(other.kind == "money" for other in clause.values)
    return not value.vague or value.kind in ("weekday", "money") or value.amount > 3


def _counts_things(clause: Clause, value: Value) -> bool:
    if value.amount == 1:  # as often an article: 有一个办法
        return clause.has("cue.last_one")
    if value.kind == "number":
        return False
    after = clause.word_at(value.end)
    following = "".join(clause.words[after : after + 2])
    return value.unit not in _OWN_PARTS and not _OWN_PARTS & {following, following[:1]}


def _is_a_length(clause: Clause, value: Value, index: int) -> bool:
    """ "A month" is a length in "it takes a month", and a rate in "$30 a month"."""
    is_predicate = clause.precedes("cue.quotes", index, within=0) and clause.word_at(value.end) == len(clause.words) - 1
    if not is_predicate and any(other.is_amount and not other.vague for other in clause.values):
        return False
    if clause.words[index] in ("a", "an"):
        return clause.precedes("cue.lasting", index, within=0)
    return not clause.precedes("cue.which", index, within=0)


def _force_of_day(clause: Clause, value: Value, label: Terms, *, asks: bool) -> Force:
    """ "Today" and "on Friday" are claims when something is said to happen then."""
    if asks or clause.has("condition", "apology") or len(value.readings) == 7:
        return None
    scheduled = not _SCHEDULED.isdisjoint(label) or clause.has("state", "state_not", "cue.happens")
    timed = any(other.kind in ("time", "date") for other in clause.values)
    if value.kind == "day":
        if clause.has("advice", "negation") or (value.loose and clause.has("directs")):
            return None
        is_now = value.amount <= 0 and "@leg.arrive" not in label and "@leg.depart" not in label
        if scheduled and not is_now:
            return "stated"
        return "suggested" if timed or clause.has("cue.happens", "promise") else None
    if clause.has("advice") and not timed:
        return None
    return "stated" if scheduled or (timed and not clause.has("advice")) else "suggested"


def _is_statement(clause: Clause) -> bool:
    """Its first word only looks like an instruction: "Upload speed is…"."""
    return (
        clause.find("advice")[0] == (0, 2) and clause.precedes("predicate", 7) and not clause.covers("object_start", 2)
    )


def _can_be_advice(value: Value, label: Terms) -> bool:
    return value.kind not in MOMENTS and not concepts(label, "charge") and "@measure.phone" not in label
