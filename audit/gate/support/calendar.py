"""Days and clock times that follow from the evidence: "tomorrow" from today, an end from a start and a length."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from audit.gate.lazy import lazy
from audit.gate.lexicon.words import word_set
from audit.gate.reading.facts import Fact, Facts
from audit.gate.reading.moments import any_of
from audit.gate.reading.value import DAYS, MINUTES_A_DAY, Value, same

_TODAY = re.compile(f"(?:{any_of(word_set('names_today'))})[^.。;\n0-9]{{0,18}}$")
_ANY_YEAR = 2001  # for the distance between two dates that give no year
_OVERNIGHT = 8 * 60  # minutes; a wait this long may well cross midnight
_MONTH = 30 * MINUTES_A_DAY


class Calendar:
    def __init__(self, now: datetime | None, facts: Facts) -> None:
        self.now = now
        self._facts = facts
        self._days: dict[Value, frozenset[date]] = {}

    @lazy
    def today(self) -> date | None:
        return self.now.date() if self.now else next(_todays(self._facts), None)

    def days(self, value: Value) -> frozenset[date]:
        """The dates that a value can mean. None are known for "tomorrow" when today is not."""
        if value not in self._days:
            self._days[value] = frozenset()
            with suppress(ValueError, OverflowError):
                self._days[value] = frozenset(self._meanings(value))
        return self._days[value]

    def _meanings(self, value: Value) -> Iterator[date]:
        year, month, day = value.date
        today = self.today
        if year and month and day:
            yield date(year, month, day)
        elif not today:
            return
        elif value.kind == "day":
            yield today + timedelta(value.amount)
        elif value.kind == "weekday" and value.unit:
            monday = today - timedelta(today.weekday())
            for weekday in value.readings:
                yield monday + timedelta(weekday + {"this": 0, "next": 7, "last": -7}[value.unit])
                # "Next Friday" is as often the coming one, and "last Friday" the one just gone.
                ahead = (weekday - today.weekday()) % 7
                yield today + timedelta(ahead - 7 if value.unit == "last" else ahead or 7 * (value.unit == "next"))
        elif month and day:
            nearest = [date(today.year + step, month, min(day, 28)) for step in (-1, 0, 1)]
            yield min(nearest, key=lambda near: abs((near - today).days - 60)).replace(day=day)

    def same_day(self, claim: Value, fact: Value) -> bool:
        if claim.kind == fact.kind and (claim.kind != "weekday" or not (self.today and claim.unit and fact.unit)):
            return same(claim, fact)
        ours, theirs = self.days(claim), self.days(fact)
        if ours and theirs:
            return not ours.isdisjoint(theirs)
        known, loose = (ours, fact) if ours else (theirs, claim)
        return any(_falls_on(day, loose) for day in known)

    def follows(self, claim: Value, anchors: Sequence[Value], lengths: Sequence[Value]) -> bool:
        """Whether a moment is one of the anchors, or now, moved by one of the lengths."""
        if claim.kind == "time":
            starts = [reading for anchor in anchors if anchor.kind == "time" for reading in anchor.readings]
            starts += [self.now.hour * 60 + self.now.minute] if self.now else []
            steps = [length.base for length in lengths if length.base < MINUTES_A_DAY or length.scale < MINUTES_A_DAY]
            steps += [first + second for index, first in enumerate(steps) for second in steps[:index]]
            moved = {(start + sign * step) % MINUTES_A_DAY for start in starts for step in steps for sign in (1, -1)}
            return not moved.isdisjoint(claim.readings)
        days = {day for anchor in anchors if anchor.kind in DAYS for day in self._placed(anchor)}
        days |= {self.today} if self.today else set()
        reached = {moved for day in days for length in lengths for moved in _moved(day, length)}
        if claim.kind == "weekday" and not claim.unit:
            # A weekday means a day within about a week, or any would do.
            reached = {day for day in reached if any(abs((day - anchor).days) < 14 for anchor in days)}
        meant = self.days(claim) if claim.kind != "date" else frozenset()
        return any(day in meant if meant else _falls_on(day, claim) for day in reached)

    def spans(self, moments: Sequence[Value]) -> set[float]:
        """The minutes between any two of the moments, and from now to each."""
        times = [reading for moment in moments if moment.kind == "time" for reading in moment.readings]
        times += [self.now.hour * 60 + self.now.minute] if self.now else []
        days = {day for moment in moments if moment.kind in DAYS for day in self._placed(moment)}
        days |= {self.today} if self.today else set()
        minutes = {(second - first) % MINUTES_A_DAY for first in times for second in times}
        for first in days:
            for second in days:
                if second > first:
                    minutes.add((second - first).days * MINUTES_A_DAY)
                    if abs(second.day - first.day) <= 1:
                        minutes.add((12 * (second.year - first.year) + second.month - first.month) * _MONTH)
        return minutes - {0}

    def _placed(self, value: Value) -> frozenset[date]:
        _, month, day = value.date
        if not self.days(value) and value.kind == "date" and day:
            with suppress(ValueError):
                start = self.today or date(_ANY_YEAR, 1, 1)
                return frozenset([date(start.year, month or start.month, day)])
        if not self.days(value) and value.kind == "weekday" and len(value.readings) == 1:
            start = self.today or date(_ANY_YEAR, 1, 1)
            with suppress(OverflowError):
                return frozenset([start + timedelta((value.amount - start.weekday()) % 7)])
        return self.days(value)


def _falls_on(day: date, value: Value) -> bool:
    if value.kind == "weekday":
        return day.weekday() in value.readings
    year, month, day_of_month = value.date
    if value.kind != "date" or (year and day.year > _ANY_YEAR + 12 and year != day.year):
        return False
    return month in (None, day.month) and day_of_month in (None, day.day)


def _moved(day: date, length: Value) -> Iterator[date]:
    """A period may be counted with its first day or without, and in working days."""
    days = round(length.base / MINUTES_A_DAY) or int(length.base >= _OVERNIGHT)
    if not 0 < days < 4000:
        return
    with suppress(ValueError, OverflowError):
        if length.scale >= _MONTH and length.base % _MONTH == 0:
            year, month = divmod(day.year * 12 + day.month - 1 + days // 30, 12)
            later = date(year, month + 1, 1) + timedelta(day.day - 1)
            yield from (later, later - timedelta(1))
        elif any(mark in length.unit for mark in ("business", "working", "工作")) and days < 60:
            following = (day + timedelta(step) for step in range(1, 100))
            yield [later for later in following if later.weekday() < 5][days - 1]
        else:
            yield from (day + timedelta(days), day - timedelta(days))
            if days > 6:
                yield day + timedelta(days - 1)


def _todays(facts: Facts) -> Iterator[date]:
    for fact in facts.of_kind("date"):
        year, month, day = fact.value.date
        if month and day and _TODAY.search(_before(fact)):
            with suppress(ValueError):
                yield date(year or _year_with_weekday(fact, month, day), month, day)


def _before(fact: Fact) -> str:
    text = fact.entry.passage.text if fact.entry.passage else ""
    return f"{fact.entry.key.passage.text} {text[max(0, fact.value.start - 40) : fact.value.start]}"


def _year_with_weekday(fact: Fact, month: int, day: int) -> int:
    """For "today is Friday, 5 March": a year in which that is so."""
    named = [value.amount for value in fact.entry.values if value.kind == "weekday"][:1]
    years = range(_ANY_YEAR, _ANY_YEAR + 12)
    return next((year for year in years if date(year, month, min(day, 28)).weekday() in _shift(named, day)), _ANY_YEAR)


def _shift(weekdays: list[float], day: int) -> list[float]:
    return [(weekday - max(0, day - 28)) % 7 for weekday in weekdays]
