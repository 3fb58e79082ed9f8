"""Whether a value that no evidence holds follows from those that it does."""

import itertools

from audit.gate.lazy import lazy
from audit.gate.reading.facts import Facts
from audit.gate.reading.value import DAYS, MINUTES_A_DAY, MOMENTS, Value, same
from audit.gate.support.arithmetic import derives, rounds_to
from audit.gate.support.binding import specific
from audit.gate.support.calendar import Calendar
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.counts import is_a_count
from audit.gate.support.echo import Echoes
from audit.gate.support.fault import Fault
from audit.gate.support.in_play import InPlay
from audit.gate.support.operands import Operands, parts_named
from audit.gate.support.relevance import is_opposite


class Derivation:
    """It remembers the reply's values as they are judged, since one may be worked out from another."""

    def __init__(self, setting: Setting, facts: Facts, echoes: Echoes, calendar: Calendar) -> None:
        self.setting = setting
        self.facts = facts
        self.echoes = echoes
        self.calendar = calendar
        self.settled: list[Value] = []
        self.mistaken: list[Value] = []
        self._derived: list[Value] = []

    @lazy
    def _in_play(self) -> InPlay:
        return InPlay(self.setting, self.facts)

    def rescues(self, value: Value, fault: Fault) -> bool:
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
        operands = Operands(self._in_play, self.settled, self.echoes.own, self.mistaken)
        if not self._follows(claim, value, operands):
            return False
        if any(self._follows(claim, value, operands.without(part)) for part in parts_named(claim, value, operands)):
            return False  # it leaves out something that it is said to be made of
        self.settled.append(value)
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


def _has_quantity(claim: Claim, value: Value) -> bool:
    return any(other is not value and other.kind in ("count", "duration") for other in claim.clause.values)


def _is_span(claim: Claim, value: Value, span: float) -> bool:
    inclusive = (
        value.scale == MINUTES_A_DAY and value.base == span + MINUTES_A_DAY and value.unit in ("天", "day", "days")
    )
    return inclusive or rounds_to(span / value.scale, value.amount, loose=claim.clause.has("cue.about"))
