"""Judges each value of a reply: is it in the evidence for that thing, the customer's own, or derived from these?"""

import itertools
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from audit.gate.lazy import lazy
from audit.gate.lexicon.words import stem
from audit.gate.reading.facts import Fact, Facts, Statement
from audit.gate.reading.value import DAYS, MINUTES_A_DAY, MOMENTS, Value, same
from audit.gate.support.arithmetic import derives, rounds_to
from audit.gate.support.binding import is_named_in_full, is_narrower, likeliest, outbids, specific
from audit.gate.support.calendar import Calendar
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.conditions import is_for_another_band
from audit.gate.support.counts import is_a_count
from audit.gate.support.echo import Echoes, is_about_customer
from audit.gate.support.in_play import InPlay
from audit.gate.support.mentions import Force, force_of
from audit.gate.support.operands import Operands, parts_named
from audit.gate.support.relevance import is_misapplied, is_opposite
from audit.gate.support.rivals import (
    competes,
    is_accounted_for,
    is_meant,
    is_part_of_name,
    is_picked_out,
    supersedes,
    without_value,
)


class Fault(NamedTuple):
    """`kind` names a note. `holder` has the claim's value but is about something else; `rival` is what was meant."""

    kind: str
    claim: Claim
    holder: Statement | None = None
    rival: Statement | None = None


class ValueJudge:
    def __init__(self, setting: Setting, facts: Facts, echoes: Echoes, now: datetime | None) -> None:
        self.setting = setting
        self.facts = facts
        self.now = now
        self.echoes = echoes
        self._settled: list[Value] = []
        self._derived: list[Value] = []
        self._mistaken: list[Value] = []

    @lazy
    def calendar(self) -> Calendar:
        return Calendar(self.now, self.facts)

    @lazy
    def _in_play(self) -> InPlay:
        return InPlay(self.setting, self.facts)

    def faults(self, claims: list[Claim]) -> Iterator[Fault]:
        doubtful: list[tuple[Value, Force, Fault]] = []
        for claim in claims:
            if (value := claim.value) is None or not (force := force_of(claim.clause, value, claim.label)):
                continue
            if fault := self._judge(claim, value):
                doubtful.append((value, force, fault))
                self._mistaken += [value] if fault.holder else []
            else:
                self._settled.append(value)
        # A total may rest on a subtotal that comes after it, so what is left is tried twice.
        for _ in range(2):
            before = len(doubtful)
            doubtful = [item for item in doubtful if not self._is_rescued(item[0], item[2])]
            if len(doubtful) in (0, before):
                break
        for value, force, fault in doubtful:
            if force == "stated" or self._goes_against_evidence(value, fault):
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
                or supersedes(claim, rival, holder)
            ) and not self._is_stated_rightly(rival, claim, holder):
                return rival
        blanks = itertools.chain(self.facts.blanks, without_value(holder))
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

    def _is_rescued(self, value: Value, fault: Fault) -> bool:
        claim = fault.claim
        if value.kind == "code" or (fault.holder and is_opposite(claim, fault.holder)):
            return False
        if not fault.holder and any(same(value, derived) for derived in self._derived):
            return True
        cues = {"money": ("sum", "cue.each"), "count": ("sum.total",)}.get(value.kind, ())
        if fault.rival and not (claim.clause.has(*cues) or (cues and _has_quantity(claim, value))):
            # The value is another thing's, so that it also follows by arithmetic is most likely chance.
            own = fault.holder.record.terms if fault.holder else frozenset()
            return specific(fault.rival.record.terms - own).isdisjoint(claim.label) and is_a_count(
                claim, value, self.facts
            )
        operands = Operands(self._in_play, self._settled, self.echoes.own, self._mistaken)
        if not self._follows(claim, value, operands):
            return False
        if any(self._follows(claim, value, operands.without(part)) for part in parts_named(claim, value, operands)):
            return False  # it leaves out something that it is said to be made of
        self._settled.append(value)
        self._derived.append(value)
        return True

    def _follows(self, claim: Claim, value: Value, operands: Operands) -> bool:
        if value.kind in MOMENTS:
            return (
                self._is_within_range(value)
                or self.calendar.follows(value, operands.moments, operands.lengths)
                or self._is_today(value)
            )
        if is_a_count(claim, value, self.facts) or self._is_an_example(claim, value):
            return True
        spans = self.calendar.spans(operands.moments)
        if value.kind == "duration" and any(_is_span(claim, value, span) for span in spans):
            return True
        stays = (
            sorted(span for span in spans if span % 30 == 0 and span < 400 * MINUTES_A_DAY) if len(spans) < 5 else []
        )
        return derives(claim, value, operands, stays)

    def _is_today(self, value: Value) -> bool:
        """A time of day in a result, with no date, is today's. And "next day" is 24 hours."""
        if value.loose and value.amount <= 1:
            return any(fact.source.ok and fact.value.base <= MINUTES_A_DAY for fact in self.facts.of_kind("duration"))
        times = [fact for fact in self.facts.of_kind("time") if fact.source.ok and fact.source.kind != "knowledge"]
        return value.kind == "day" and value.amount == 0 and bool(times) and not self.facts.of_kind(*DAYS)

    def _is_within_range(self, value: Value) -> bool:
        """A date inside a period that the evidence gives."""
        dates = self.facts.of_kind("date") if value.kind == "date" else []
        return any(
            (first.value.edge, last.value.edge) == ("start", "end")
            and None not in (*value.date[1:], *first.value.date[1:], *last.value.date[1:])
            and first.value.date[1:] < value.date[1:] < last.value.date[1:]
            and self.setting.asked.issuperset(value.terms)
            for first, last in itertools.pairwise(dates)
        )

    def _is_an_example(self, claim: Claim, value: Value) -> bool:
        """The 10 of "10 lessons would be $450", when one costs $45."""
        if value.kind not in ("count", "duration") or value.amount < 2:
            return False
        totals = {round(other.amount / value.amount, 2) for other in claim.sentence.values if other.kind == "money"}
        return any(fact.value.amount in totals and fact.source.ok for fact in self.facts.of_kind("money", "number"))

    def _goes_against_evidence(self, value: Value, fault: Fault) -> bool:
        """Advice and proposals are free, unless the evidence speaks of that very thing and says otherwise."""
        claim = fault.claim
        if fault.rival:
            return not claim.sentence.is_question or value.kind in ("time", "count")
        like = [fact for fact in self.facts.of_kind(value.kind) if not fact.record.is_argument]
        if value.kind == "code":
            if value.unit != "link":  # one digit off an id in the evidence, or not the gate or seat that it gives
                return any(
                    (fact.value.code[:-1] == value.code[:-1] and len(value.code) > 3)
                    or (
                        fact.entry.is_bare
                        and not fact.in_key
                        and not specific(fact.entry.key.own).isdisjoint(claim.label)
                    )
                    for fact in like
                )
            return any(fact.value.unit == "link" for fact in like) and "@" not in value.code
        if value.kind in DAYS and fault.kind == "unsupported":
            return self._is_another_day(claim, value)
        if value.kind in MOMENTS or claim.sentence.is_question:
            return (
                fault.kind == "unsupported"
                and any(fact.source.is_look_up and fact.source.ok and not fact.value.edge for fact in like)
                and value.kind == "time"
            )
        topic = specific(claim.label) - set(value.terms)
        return any(len(topic & fact.label) >= 2 and fact.value.scale == value.scale for fact in like)

    def _is_another_day(self, claim: Claim, value: Value) -> bool:
        """The answer names a day, and the results name only other days."""
        if (
            claim.sentence.index
            or claim.sentence.is_question
            or claim.clause.has("negation", "modal.offer", "next_step")
        ):
            return False
        kinds = (value.kind, "date") if self.calendar.today else (value.kind,)
        days = [fact for fact in self.facts.of_kind(*kinds) if fact.source.ok and not fact.value.vague]
        return not value.vague and any(fact.source.kind in ("tool", "action") for fact in days)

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


_MAY_BE_THEIRS = ("cue.theirs", "cue.ceiling", "negation", "condition", "modal.addressee")
_ROUNDING = ("cue.about", "cue.above", "cue.below")


def _has_quantity(claim: Claim, value: Value) -> bool:
    return any(other is not value and other.kind in ("count", "duration") for other in claim.clause.values)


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
    if fact.clause or fact.label & {"@bound.least", "@bound.most"}:
        return False  # a threshold is exact
    above = claim.clause.precedes("cue.above", index + 1, within=2) and value.amount < exact < 1.2 * value.amount
    return above or (claim.clause.precedes("cue.below", index, within=1) and 0.8 * value.amount < exact < value.amount)


def _is_span(claim: Claim, value: Value, span: float) -> bool:
    inclusive = (
        value.scale == MINUTES_A_DAY and value.base == span + MINUTES_A_DAY and value.unit in ("天", "day", "days")
    )
    return inclusive or rounds_to(span / value.scale, value.amount, loose=claim.clause.has("cue.about"))
