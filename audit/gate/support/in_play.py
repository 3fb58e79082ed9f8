"""The facts of the records that a turn speaks of. Only these may be worked with."""

from itertools import chain

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Fact, Facts
from audit.gate.reading.records import Record, told_apart
from audit.gate.reading.terms import GENERAL, Terms
from audit.gate.support.claim import Setting

MAX_COMPARED = 8


class InPlay:
    def __init__(self, setting: Setting, facts: Facts) -> None:
        self.setting = setting
        self.facts = facts
        self.topic = (setting.said | setting.asked) - GENERAL

    @lazy
    def ranked(self) -> list[Fact]:
        """Those that are named best come first."""
        groups = {id(record.siblings): record.siblings for record in self.facts.shelf.records}
        compares = self.setting.reply.has("sum.difference")  # which needs both sides
        lists = [siblings for siblings in groups.values() if len(siblings) > 2 or not compares]
        left_out = {record for siblings in lists for record in self._passed_over(siblings)}
        usable = [
            fact
            for fact in self.facts.all
            if fact.source.ok and fact.value.kind != "code" and left_out.isdisjoint(fact.record.lineage)
        ]
        fit = {fact: fact.terms & self.topic for fact in usable}
        usable.sort(key=lambda fact: (-len(fit[fact]), -fact.source.index))
        if compares or sum(value.kind == "count" for value in self.setting.dialogue.message.values) > 1:
            return usable
        priced = [fact for fact in usable if fact.is_prose and fact.value.kind == "money"][:MAX_COMPARED]
        previous = self.setting.dialogue.previous_reply
        quoted = {value.base for value in previous.values} if previous and priced else set()
        return [
            fact
            for fact in usable
            if fact.value.base in quoted or not any(_is_outranked(fact, other, fit) for other in priced)
        ]

    def _passed_over(self, siblings: list[Record]) -> list[Record]:
        """Of a list, the records that are not named when others are: in this turn, or else in the latest that does."""
        if len(siblings) < 2:
            return []
        apart = told_apart(siblings)
        for topic in chain([self.topic], self.setting.history()):
            found = [apart[record] & topic for record in siblings]
            if any(found):
                fullest = sorted(set(found), key=len, reverse=True)[:MAX_COMPARED]
                pairs = zip(siblings, found, strict=True)
                return [record for record, terms in pairs if any(terms < other for other in fullest)]
        return []


def _is_outranked(fact: Fact, other: Fact, fit: dict[Fact, Terms]) -> bool:
    """A price in an article that is named less well than a like one: the large room's, when the small is asked for."""
    if (
        not fact.is_prose
        or fact.value.kind != "money"
        or not fit[fact] < fit[other]
        or not fact.clause
        or not other.clause
    ):
        return False
    extra = any(term.startswith(("@charge.", "@measure.")) for term in fact.label - other.label)
    return (
        not extra
        and fact.clause.sentence is not other.clause.sentence
        and bool(fact.label & other.label - {"@general.fee"})
    )
