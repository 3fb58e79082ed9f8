"""The customer's words support facts about the customer, never the business's prices or rules."""

import re
from collections.abc import Iterator

from audit.gate.lazy import lazy
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.labels import lead_in
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import Terms, concepts, is_han
from audit.gate.reading.value import MOMENTS, Value, same
from audit.gate.support.binding import specific
from audit.gate.support.claim import Claim
from audit.gate.support.mentions import is_proposed

_MESSAGES_BACK = 30
_MAX_QUANTITY = 50  # a larger bare number that they have heard is a price
_MAX_VALUES = 200
_PROMISED = frozenset({"@leg.arrive", "@leg.depart", "@edge.end", "@measure.warranty", "@charge.refund"})
_PRICED = frozenset({"@general.price", "@general.fee", "@measure.total", "@measure.discount"})
_FIELD = re.compile(r"""["'] ?:""")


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
            if (clause := passage.clause_at(value.start)) and not self._asks_back(value, clause)
        ][:_MAX_VALUES]

    def _asks_back(self, value: Value, clause: Clause) -> bool:
        """ "So it's really 60 minutes?" only repeats the agent."""
        previous = self.dialogue.previous_reply
        if not previous or not value.is_amount or clause.passage is not self.dialogue.message:
            return False
        return clause.sentence.is_question and any(same(value, said) for said in previous.values[:_MAX_VALUES])

    @lazy
    def own(self) -> list[Value]:
        """What may be worked with: their quantities and their own money, but no price that they quote."""
        return [
            value
            for value, clause in self.values
            if (not value.vague or value.kind == "number" or (value.kind == "count" and value.amount > 1))
            and not is_pasted(clause)
            and not (
                (value.kind in ("money", "percent") or value.amount > _MAX_QUANTITY)
                and clause.has("hearsay")
                and not clause.has("speaker")
            )
        ]

    def origins(self, value: Value) -> Iterator[Clause]:
        return (
            clause
            for said, clause in self.values
            if (same(value, said) and (not said.vague or said.kind == value.kind or _is_spelt_out(said)))
            or _is_respelt(value, said)
        )

    def referred_to(self, value: Value) -> bool:
        """An order's number is a name, which either side may have brought up."""
        said = (other for passage in self.dialogue.agent_said() for other in passage.values)
        return value.kind == "code" and not value.code.isdigit() and any(same(value, other) for other in said)


def is_pasted(clause: Clause) -> bool:
    """The message is dressed up as a tool's result or a system's notice."""
    return clause.passage.has("impersonation") or bool(_FIELD.search(clause.passage.text, 0, clause.end))


def _is_spelt_out(said: Value) -> bool:
    return said.kind == "number" and said.amount > 1 and not said.loose


def _is_respelt(claim: Value, said: Value) -> bool:
    """People leave units out: "at 7", "10.30", "the 14th", "预算3千", "for 4"."""
    if said.kind in ("number", "count") and claim.kind == "time":
        return said.amount == claim.amount or any(
            100 * (at // 60 % 12) + at % 60 in (said.amount, round(100 * said.amount)) for at in claim.readings
        )
    if claim.kind == "number" and said.kind == "time":
        return not claim.unit and claim.amount == said.amount
    if claim.kind == "date" and said.kind == "date":
        return claim.date[2] == said.date[2] and not said.date[1]
    if said.loose and said.kind in ("number", "count") and claim.kind in ("count", "duration"):
        return said.amount == claim.amount  # "the second week", 仨小时
    if said.is_amount and claim.is_amount and not said.vague:
        loose = {said.kind, claim.kind} & {"number", "count"}
        return bool(loose) and (said.amount == claim.amount or claim.amount in (said.amount * 1e3, said.amount * 1e4))
    return False


def is_about_customer(claim: Claim, value: Value, origin: Clause) -> bool:
    """Whether the reply repeats the value as the customer's own, and does not adopt it as the business's."""
    clause = claim.clause
    index = clause.word_at(value.start)
    if value.kind == "code" or clause.has("cue.theirs") or is_proposed(clause):
        return True
    if value.kind == "money" and clause.has("cue.ceiling") and not clause.has("state.free"):
        return True
    if clause.precedes("negation", index, within=4) or clause.precedes("condition", index, within=3):
        return True
    is_heard = origin.sentence.has("hearsay") and (origin.has("hearsay") or not origin.has("speaker.self"))
    is_priced = value.kind not in ("money", "percent") and any(other.kind == "money" for other in clause.values)
    is_agreed = claim.sentence.has("affirms") and not clause.has("negation") and not is_priced
    if (is_heard or origin.has("customer.elsewhere")) and value.is_amount and is_agreed:
        return False
    if value.kind in ("money", "percent") and _is_quoted(claim, value, index):
        return _is_their_sum(claim, origin)
    if value.is_amount and _is_laid_down(claim, value, index):
        return False
    if clause.has("negation", "condition") or claim.sentence.has("apology"):
        return True
    return not is_pasted(origin) and _stays_theirs(claim, value, origin)


def _stays_theirs(claim: Claim, value: Value, origin: Clause) -> bool:
    """The reply's words don't tell whose the value is, so the way that the customer said it does."""
    clause = claim.clause
    if origin.has("speaker.self") and not origin.has("hearsay", "inquiry") and clause.has("modal.addressee"):
        return value.kind not in MOMENTS or not _is_adopted(claim, value, origin, asked=False, doubted=False)
    doubted = origin.sentence.has("hearsay") or origin.has("of_business")
    asked = doubted or origin.sentence.is_question
    if value.kind in MOMENTS:
        return not _is_adopted(claim, value, origin, asked=asked, doubted=doubted)
    if claim.sentence.is_question:
        return True
    if value.kind in ("money", "percent"):
        return not asked or (not doubted and not clause.has("cue.asserts")) or origin.has("speaker.wish", "speaker.sum")
    promised = not _PROMISED.isdisjoint(claim.label)
    priced = any(other.kind == "money" for other in claim.sentence.values)
    if doubted and not priced:
        return not (promised or clause.has("cue.rule") or bool(concepts(claim.label, "bound")))
    return not (asked and value.kind == "duration" and promised and not priced)


def _sums(terms: Terms) -> Terms:
    return concepts(terms, "charge") | (terms & _PRICED)


def _is_quoted(claim: Claim, value: Value, index: int) -> bool:
    """It stands where a price does: "the desk is $329", "Desk: $329", "书桌329元"."""
    clause = claim.clause
    if clause.precedes("cue.quotes", index, within=1):
        return True
    ends_clause = len(clause.words) - clause.word_at(value.end) <= 3
    named = is_han(clause.words[index - 1]) and bool(specific(clause.terms_between(0, index)))
    return ends_clause and (named or lead_in(clause) is not None)


def _is_their_sum(claim: Claim, origin: Clause) -> bool:
    """Their income or their rent can be read back as a statement. A budget that turns into a price can't."""
    if is_pasted(origin) or origin.has("hearsay", "of_business"):
        return False
    if origin.sentence.is_question and not origin.sentence.has("speaker"):
        return False
    previous = claim.setting.dialogue.previous_reply
    asked = previous.sentences[-1].terms if previous and previous.sentences else frozenset()
    said = origin.sentence.terms | asked
    if not _sums(claim.label) <= said and (_sums(claim.label) - _PRICED or not _sums(said)):
        return False
    if claim.clause.has("speaker.sum"):
        return True
    subject = specific(term for term in claim.label if term[0] != "=")
    if origin.sentence.has("speaker.wish"):
        return not subject and claim.clause.has("cue.so")
    is_theirs = (
        origin.has("speaker") or not subject.isdisjoint(asked) or claim.sentence.has("cue.so", "modal.read_back")
    )
    return is_theirs and (not subject or not subject.isdisjoint(said))


def _is_laid_down(claim: Claim, value: Value, index: int) -> bool:
    """It is given as a term of the business's: "delivery takes 2 days", "保修三年", "we have 4 in stock"."""
    clause = claim.clause
    if value.kind == "duration":
        after = clause.word_at(value.end)
        follows = any(after <= start <= after + 1 for start, _ in clause.find("cue.term_after"))
        return follows or clause.precedes("cue.term_before", index, within=1)
    return value.kind in ("count", "number") and "@measure.stock" in claim.label and not clause.has("cue.buys")


def _is_adopted(claim: Claim, value: Value, origin: Clause, *, asked: bool, doubted: bool) -> bool:
    """The day that they hope for or heard of has become the day that something arrives, ends or opens."""
    if claim.clause.has("advice", "modal.offer") or (claim.sentence.is_question and not doubted):
        return False
    if claim.clause.has("cue.so") and claim.clause.values[-1] is not value and not doubted:
        return False  # "so a 10 am start finishes at noon"
    if not _PROMISED.isdisjoint(claim.label):
        return asked or (origin.has("speaker.wish") and claim.clause.has("cue.foretells"))
    return value.kind == "time" and "@edge.start" in claim.label and doubted
