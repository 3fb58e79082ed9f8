"""Finds every value in a normalised text, in one pass from left to right."""

import re
from itertools import pairwise

from audit.gate.lexicon.words import word_set
from audit.gate.reading.amounts import CURRENCIES, PHRASES, read_amount, read_code, read_phone, read_phrase
from audit.gate.reading.moments import (
    CLOCK_WORDS,
    DAYS,
    MONTHS,
    PERIODS,
    TO,
    WEEKDAYS,
    WEEKS,
    any_of,
    hours_meant,
    read_date,
    read_day,
    read_time,
)
from audit.gate.reading.numerals import HAN_NUMERALS, NUMBER_WORDS
from audit.gate.reading.tokens import LINK, may_have_link
from audit.gate.reading.value import UNMEASURED, Value

_OPENINGS = {"half", "quarter", "a half", "a quarter", *"百千万"}.union(
    NUMBER_WORDS, HAN_NUMERALS, MONTHS, WEEKDAYS, WEEKS, DAYS, PERIODS, CLOCK_WORDS, CURRENCIES, PHRASES
)
_OPENERS = frozenset(re.split(r"[^a-z]", opening)[0] or opening[0] for opening in _OPENINGS)
_OPENING_SIGNS = re.escape("".join(sorted(word for word in _OPENERS if not word.encode().isalnum())))
_START = rf"(?P<word>[a-z]+)(?P<code>(?<!under)(?<!over)(?:_[a-z]+){{0,3}}[-_]?[0-9])?|[0-9]+|[{_OPENING_SIGNS}]"
_CANDIDATE, _CANDIDATE_OR_LINK = re.compile(_START), re.compile(f"(?P<link>{LINK})|{_START}")
# A stretch in which no value, code or address can begin. Most of a text is one, and is passed in a single step.
_PLAIN = re.compile(
    rf"(?:[^a-z0-9{_OPENING_SIGNS}]++|(?!{any_of(_OPENINGS)})(?:[a-z]++(?![-_+@0-9]|[.:][!-~])|[{_OPENING_SIGNS}]))*+"
)
_RANGE = re.compile(rf"{TO}(?:次日)?| and | or |或")
_VERSION = re.compile(r"v[0-9]+\.[0-9]")
_AT = re.compile(rf"\b(?:(?P<verb>{any_of([*word_set('at_an_hour'), *DAYS, *WEEKDAYS])}) )?(?:at|by|until|till) $")
_AFTER_HOUR = re.compile(rf" (?:on |this |sharp|{any_of([*DAYS, *WEEKDAYS])})")
# Numerals that are part of a name or a rank, and no amount: 第一, 初二, 双十一.
_NAME_PREFIXES = frozenset("第初高大双唯统万之每这那哪同另任上下逐单专")


def find_values(text: str, *, exact_clock: bool = False) -> list[Value]:
    values: list[Value] = []
    position, candidate = 0, _CANDIDATE_OR_LINK if may_have_link(text) else _CANDIDATE
    while (plain := _PLAIN.match(text, position)) and (match := candidate.search(text, plain.end())):
        position = match.end()
        if match.lastgroup == "word" and match[0] not in _OPENERS:
            continue
        if found := _read(match, exact_clock=exact_clock):
            values.extend(found)
            position = found[-1].end
            _read_as_hour(found[-1], text)
    return _join(values, text) if len(values) > 1 else values


def _read(match: re.Match[str], *, exact_clock: bool) -> list[Value]:
    text, start = match.string, match.start()
    if match.lastgroup == "link":
        link = re.sub(r"^(?:https?://)?(?:www\.)?", "", match[0]).rstrip("/")
        return [Value("code", unit="link", code=link, start=start, end=match.end())]
    if _VERSION.match(text, start):
        start += 1
    elif match["code"] and match["word"] not in CURRENCIES and match["word"] not in _OPENERS:
        return read_code(text, start)
    if text[start].isdigit():
        return (
            read_date(text, start)
            or read_time(text, start, exact_clock=exact_clock)
            or read_phone(text, start)
            or read_phrase(text, start)
            or read_amount(text, start)
            or read_code(text, start)
        )
    found = read_day(text, start) or read_time(text, start, exact_clock=exact_clock) or read_date(text, start)
    found = found or read_phrase(text, start) or read_amount(text, start)
    if found and text[start] in "一二两三" and text[start - 1 : start] in _NAME_PREFIXES and found[0].amount < 10:
        found[0].vague = found[0].loose = found[0].is_amount and found[0].kind != "distance"
    return found or (read_code(text, start) if match["code"] else [])


def _read_as_hour(value: Value, text: str) -> None:
    """ "At 10 tomorrow" and "we close at 9" are times."""
    is_hour = value.kind in UNMEASURED and value.amount in range(1, 13)
    before = _AT.search(text, max(0, value.start - 16), value.start) if is_hour else None
    if before and (_AFTER_HOUR.match(text, value.end) or (before["verb"] and value.kind == "number")):
        value.kind, value.unit, value.vague = "time", "", False
        value.readings = tuple(hours * 60 for hours in hours_meant(value.amount, None))


def _join(values: list[Value], text: str) -> list[Value]:
    """Completes ranges ("3-5 days", "2 to 4 pm") and adds up compounds ("1 hour 30 minutes")."""
    absorbed = set()
    for first, second in pairwise(values):
        between = text[first.end : second.start] if second.start - first.end < 10 else "…"
        if first.start == second.start:
            first.edge, second.edge = "start", "end"
        elif first.kind == "duration" and between in ("", " ", " and ", "零") and _is_remainder(first, second):
            minutes = first.base + (second.base if second.kind == "duration" else second.amount)
            second.kind, second.amount, second.scale, second.start = "duration", minutes, 1, first.start
            absorbed.add(first)
        elif _RANGE.fullmatch(between):
            is_between = text.endswith("between ", 0, first.start)
            _complete_range(first, second, listed=between in (" and ", " or ", "或") and not is_between)
    return [value for value in values if value not in absorbed]


def _is_remainder(first: Value, second: Value) -> bool:
    return first.scale == 60 and ((second.kind == "duration" and second.scale == 1) or second.unit == "分")


def _complete_range(first: Value, second: Value, *, listed: bool) -> None:
    if first.kind == "number" and not first.unit and second.kind == "time" and first.amount <= 24:
        first.kind, first.readings = "time", tuple(hours * 60 for hours in hours_meant(first.amount, None))
    elif first.kind == "number" and not first.unit and second.is_amount:
        if not listed and second.amount >= 10_000 and first.amount * 1000 <= second.amount:
            first.amount *= 10_000 if first.amount * 10_000 < second.amount else 1000  # 3-5万
        first.kind, first.unit, first.scale, first.vague = second.kind, second.unit, second.scale, False
    elif first.kind == "money" and second.kind in ("number", "count") and not listed:
        second.kind, second.unit = first.kind, first.unit
    if first.kind == second.kind and not listed:
        first.edge, second.edge = "start", "end"
        if first.kind == "time":
            first.readings += tuple(
                reading + 720
                for reading in first.readings
                if second.unit == "pm" and reading < 720 and not first.unit and reading + 720 < second.readings[0]
            )
