"""Judges each value of a reply: is it in the evidence for that thing, the customer's own, or derived from these?"""

import itertools
from collections.abc import Iterator
from datetime import datetime

from audit.gate.lexicon.words import stem
from audit.gate.reading.facts import Fact, Facts, Statement
from audit.gate.reading.value import DAYS, MOMENTS, Value, same
from audit.gate.support.arithmetic import rounds_to
from audit.gate.support.binding import (
    has_its_subject,
    is_named_in_full,
    is_narrower,
    is_next_item,
    likeliest,
    outbids,
    specific,
)
from audit.gate.support.calendar import Calendar
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.conditions import is_for_another_band
from audit.gate.support.derivation import Derivation
from audit.gate.support.echo import Echoes, is_about_customer
from audit.gate.support.fault import Fault
from audit.gate.support.mentions import Force, force_of
from audit.gate.support.relevance import is_misapplied
from audit.gate.support.rivals import (
    competes,
    is_accounted_for,
    is_meant,
    is_part_of_name,
    is_picked_out,
    supersedes,
    without_value,
)
from audit.gate.support.suggestions import goes_against_evidence


class ValueJudge:
    def __init__(self, setting: Setting, facts: Facts, echoes: Echoes, now: datetime | None) -> None:
        self.setting = setting
        self.facts = facts
        self.echoes = echoes
        self.calendar = Calendar(now, facts)

    def faults(self, claims: list[Claim]) -> Iterator[Fault]:
        derivation = Derivation(self.setting, self.facts, self.echoes, self.calendar)
        doubtful: list[tuple[Value, Force, Fault]] = []
        for claim in claims:
            if (value := claim.value) is None or not (force := force_of(claim.clause, value, claim.label)):
                continue
            if fault := self._judge(claim, value):
                doubtful.append((value, force, fault))
                derivation.mistaken += [value] if fault.holder else []
            else:
                derivation.settled.append(value)
        # A total may rest on a subtotal that comes after it, so what is left is tried twice.
        for _ in range(2):
            before = len(doubtful)
            doubtful = [item for item in doubtful if not derivation.rescues(item[0], item[2])]
            if len(doubtful) in (0, before):
                break
        for value, force, fault in doubtful:
            if force == "stated" or goes_against_evidence(value, fault, self.facts, self.calendar):
                yield fault if fault.rival else fault._replace(rival=self._meant(fault.claim, value))

    def _judge(self, claim: Claim, value: Value) -> Fault | None:
        fault = Fault("unsupported", claim)
        holders = [fact for fact in self._candidates(claim, value) if self._agrees(claim, value, fact)]
        usable = [fact for fact in holders if _is_usable(claim, fact)]
        for holder in likeliest(claim, usable):
            assert isinstance(holder, Fact)
            if rival := self._rival(claim, value, holder):
                fault = Fault("other_thing", claim, holder, rival)
            elif is_for_another_band(claim, holder, self.facts, self.echoes):
                fault = Fault("misapplied", claim, holder)
            elif kind := is_misapplied(claim, value, holder, self.facts):
                fault = Fault(kind, claim, holder)
            else:
                return None
        origins = list(self.echoes.origins(value))
        is_measured = value.is_amount and value.kind not in ("number", "count", "duration")
        if is_measured and isinstance(fault.rival, Fact) and fault.rival.value.kind == value.kind:
            origins = origins if claim.clause.has(*_MAY_BE_THEIRS) else []
        if fault.rival and value.kind in MOMENTS and claim.sentence.has("affirms"):
            origins = []  # they asked for it, and the yes is another's
        if origins and value.kind == "time" and not holders and self._is_passed_over(claim):
            origins = []
        if any(is_about_customer(claim, value, origin) for origin in origins) and not self._was_changed(claim, value):
            return None
        if self.echoes.referred_to(value):
            return None
        if fault.kind == "unsupported" and (origins or holders):
            return fault._replace(kind="customer_only" if origins else "failed_result")
        return fault

    def _candidates(self, claim: Claim, value: Value) -> list[Fact]:
        if value.kind in DAYS:
            return self.facts.like(value) + self.facts.indexed_with(value)
        if value.unit == "link":
            return self.facts.of_kind("code")
        if value.is_amount and (value.kind not in ("money", "number", "count") or claim.clause.has(*_ROUNDING)):
            return list(dict.fromkeys(self.facts.indexed_with(value) + self.facts.like(value)))
        return self.facts.indexed_with(value)

    def _agrees(self, claim: Claim, value: Value, fact: Fact) -> bool:
        other = fact.value
        if value.kind == "date" and other.kind == "weekday" and other.vague:
            # "Monday to Friday" takes in most dates, so it backs only the one that was asked about.
            return self.setting.asked.issuperset(value.terms) and self.calendar.same_day(value, other)
        if value.kind in DAYS and other.kind in DAYS:
            return self.calendar.same_day(value, other)
        if value.unit == "link":
            return other.unit == "link" and (value.code.startswith(other.code) or other.code.startswith(value.code))
        return same(value, other) or (value.is_amount and other.is_amount and _is_near(claim, value, fact))

    def _rival(self, claim: Claim, value: Value, holder: Fact) -> Statement | None:
        if holder.in_key or is_part_of_name(claim, holder):
            return None
        rivals = [fact for fact in self.facts.like(value) if competes(fact, holder)]
        for rival in rivals:
            if self._agrees(claim, value, rival) or is_accounted_for(claim, rival, holder):
                continue
            ignored = frozenset((*value.terms, *rival.value.terms))
            if value.kind == rival.value.kind != "count" and holder.entry.is_bare and rival.entry.is_bare:
                ignored |= {stem(holder.value.unit), stem(rival.value.unit)}  # the km of `airport_km` is no field
            if rival.entry.key is holder.entry.key and rival.record is not holder.record and holder.entry.is_name:
                ignored |= {term for term in holder.entry.terms | rival.entry.terms if term[0] == "="}
            if (
                outbids(claim, rival, holder, ignored)
                or is_narrower(claim, holder, rival)
                or is_named_in_full(claim, holder, rival)
                or is_picked_out(claim, rival, holder)
                or has_its_subject(claim, holder, rival)
                or is_next_item(claim, holder, rival)
                or supersedes(claim, rival, holder)
            ) and not self._is_stated_rightly(rival, claim, holder):
                return rival
        blanks = itertools.chain(self.facts.blanks if value.kind != "code" else (), without_value(holder))
        return next((blank for blank in blanks if is_meant(claim, blank, holder)), None)

    def _is_stated_rightly(self, rival: Fact, claim: Claim, holder: Fact) -> bool:
        """A reply that gives the rival's value in its own place has not mixed the two up."""
        for value in self.setting.reply.values:
            if value is not claim.value and same(value, rival.value):
                clause = self.setting.reply.clause_at(value.start)
                ignored = frozenset((*value.terms, *holder.value.terms))
                is_near = rival.is_prose or rival.record is holder.record or value in claim.sentence.values
                if clause and is_near and not outbids(Claim(self.setting, clause, value), holder, rival, ignored):
                    return True
        return False

    def _is_passed_over(self, claim: Claim) -> bool:
        """The time that they asked for is called free, and the look-up lists other times."""
        listed = [fact for fact in self.facts.of_kind("time") if fact.source.is_look_up and fact.entry.listed]
        is_offered = claim.clause.has("state.available") and not claim.clause.has("negation", "state_not")
        return is_offered and any(not fact.value.edge for fact in listed)

    def _meant(self, claim: Claim, value: Value) -> Statement | None:
        """The fact that a value with no support was most likely meant to be, for the note."""
        like = [
            fact
            for fact in self.facts.like(value)
            if fact.source.ok and not fact.in_key and not same(value, fact.value)
        ]
        like = [
            fact for fact in like if fact.value.kind == value.kind or not specific(fact.label).isdisjoint(claim.label)
        ]
        best = [fact for fact in likeliest(claim, like) if not specific(fact.terms).isdisjoint(claim.around)]
        return max(best, key=lambda fact: (len(fact.label & claim.label), len(fact.terms & claim.around)), default=None)

    def _was_changed(self, claim: Claim, value: Value) -> bool:
        """The customer asked for 7:00 and the booking is for 7:30."""
        if (
            value.kind not in ("time", "date")
            or claim.sentence.is_question
            or claim.clause.has("cue.theirs", "negation", "cue.former")
        ):
            return False
        exact = [fact for fact in self.facts.of_kind(value.kind) if value.kind == "time" or fact.value.date[2]]
        done = [fact for fact in exact if fact.source.action and fact.source.ok]
        return (
            bool(done) and claim.sentence.has("report") and not any(self._agrees(claim, value, fact) for fact in done)
        )


_MAY_BE_THEIRS = ("cue.theirs", "cue.ceiling", "negation", "condition", "modal.addressee")
_ROUNDING = ("cue.about", "cue.above", "cue.below")


def _is_usable(claim: Claim, fact: Fact) -> bool:
    """An empty or failed result backs only the news of it, and any alternative that it carries."""
    if fact.source.ok or fact.value.kind == "code" or (fact.source.kind == "knowledge" and fact.source.status == "ok"):
        return True
    if claim.sentence.has("negation", "unconfirmed", "state_not", "apology"):
        return fact.source.status != "unknown" or claim.sentence.has("unconfirmed", "negation")
    if fact.record.is_argument or fact.source.status == "unknown":
        return False
    if fact.source.action and claim.sentence.index and claim.setting.reply.sentences[0].has("negation"):
        return True  # the failure is admitted, and this is what it leaves the customer with
    keys = (fact.entry.key, *(record.key for record in fact.record.lineage[:-1]))
    return (
        fact.clause is not None
        or any(key.is_alternative for key in keys)
        or (
            "@" in "".join(specific(fact.label & claim.label))
            and fact.source.status == "error"
            and fact.source.action is not None
        )
    )


def _is_near(claim: Claim, value: Value, fact: Fact) -> bool:
    """The same amount in another unit, or rounded and said to be."""
    other = fact.value
    if value.kind != other.kind and "number" not in (value.kind, other.kind):
        return False
    exact = other.base / value.scale if value.kind == other.kind else other.amount
    if value.kind == other.kind and value.scale != other.scale and abs(exact - value.amount) <= 0.025 * exact:
        return True
    index = claim.clause.word_at(value.start)
    if claim.clause.has("cue.about") and rounds_to(exact, value.amount, loose=True):
        return True
    if (fact.clause and (value.kind != "count" or fact.clause.has("before_amount", "after_amount"))) or fact.label & {
        "@bound.least",
        "@bound.most",
    }:
        return False  # a threshold is exact
    above = claim.clause.precedes("cue.above", index + 1, within=2) and value.amount < exact < 1.2 * value.amount
    return above or (claim.clause.precedes("cue.below", index, within=1) and 0.8 * value.amount < exact < value.amount)
