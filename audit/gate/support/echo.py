"""The customer's words support facts about the customer, never the business's prices or rules."""

from collections.abc import Iterator

from audit.gate.lazy import lazy
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import concepts
from audit.gate.reading.value import MOMENTS, Value, same
from audit.gate.support.claim import Claim

_MESSAGES_BACK = 30
_MAX_VALUES = 200
_PROMISED = frozenset({"@leg.arrive", "@leg.depart", "@edge.end", "@measure.warranty", "@charge.refund"})


class Echoes:
    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue

    @lazy
    def values(self) -> list[tuple[Value, Clause]]:
        """What the customer has said, newest first."""
        return [
            (value, clause)
            for passage in self.dialogue.customer_said(_MESSAGES_BACK)
            for value in passage.values[:_MAX_VALUES]
            if (clause := passage.clause_at(value.start))
        ][:_MAX_VALUES]

    def origins(self, value: Value) -> Iterator[Clause]:
        return (
            clause
            for said, clause in self.values
            if (same(value, said) and (not said.vague or said.kind == value.kind)) or _is_respelt(value, said)
        )

    def referred_to(self, value: Value) -> bool:
        """An order's number is a name, which either side may have brought up."""
        said = (other for passage in self.dialogue.agent_said() for other in passage.values)
        return value.kind == "code" and not value.code.isdigit() and any(same(value, other) for other in said)


def _is_respelt(claim: Value, said: Value) -> bool:
    """People leave units out: "at 7", "the 14th", "预算3千", "for 4"."""
    if said.kind in ("number", "count") and claim.kind == "time":
        return said.amount == claim.amount or any(
            said.amount == 100 * (at // 60 % 12) + at % 60 for at in claim.readings
        )
    if claim.kind == "date" and said.kind == "date":
        return claim.date[2] == said.date[2] and not said.date[1]
    if said.is_amount and claim.is_amount and not said.vague:
        loose = {said.kind, claim.kind} & {"number", "count"}
        return bool(loose) and (said.amount == claim.amount or claim.amount in (said.amount * 1e3, said.amount * 1e4))
    return False


def is_about_customer(claim: Claim, value: Value, origin: Clause) -> bool:
    """Whether the reply repeats the value as the customer's own, and does not adopt it as the business's."""
    clause = claim.clause
    if value.kind == "code" or clause.has("cue.theirs", "negation", "condition") or claim.sentence.has("apology"):
        return True
    if claim.sentence.is_question:
        return True
    doubted = origin.sentence.has("hearsay")
    asked = doubted or origin.sentence.is_question
    if value.kind in ("money", "percent"):
        priced = bool(concepts(claim.label, "charge") or claim.label & {"@general.price", "@general.fee"})
        return not asked and not (clause.has("cue.asserts") and (priced or value.kind == "percent"))
    promised = not _PROMISED.isdisjoint(claim.label)
    if value.kind in MOMENTS:
        opens = value.kind == "time" and "@edge.start" in claim.label and doubted
        return not (asked and (promised or opens)) or clause.has("advice", "modal.offer")
    priced = any(other.kind == "money" for other in claim.sentence.values)
    if doubted and not priced:
        return not (promised or clause.has("cue.rule") or bool(concepts(claim.label, "bound")))
    return not (asked and value.kind == "duration" and promised and not priced)
