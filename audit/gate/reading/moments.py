"""Readers for dates, weekdays and clock times. Each looks at one position and returns the values that start there."""

import re
from collections import defaultdict
from collections.abc import Iterable

from audit.gate.lexicon.words import word_table
from audit.gate.reading.numerals import HAN_DIGITS, SMALL, parse_number
from audit.gate.reading.value import Value


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words. They are grouped by first letter, so that few are ever tried."""
    endings = defaultdict(list)
    for word in sorted(words, key=lambda word: (-len(word), word)):
        endings[word[0]].append(re.escape(word[1:]) + (r"(?![a-z])" if "a" <= word[-1] <= "z" else ""))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())


MONTHS = {word: int(number) for word, number in word_table("month").items()}
WEEKDAYS = {word: tuple(map(float, days)) for word, days in word_table("weekday").items()}
_LOOSE_DAYS = word_table("loose_day")
DAYS = {word: int(distance) for word, distance in (word_table("day") | _LOOSE_DAYS).items()}
PERIODS = word_table("period")
WEEKS = word_table("week")
CLOCK_WORDS = word_table("clock")
_HOURS = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"

TO = r" ?(?:-|~|—|至|到|to|through|thru|until|till) ?"
_MONTH, _NTH = any_of(MONTHS), r"(?:st|nd|rd|th)"
_YEAR = r"(?:,? (?P<year>(?:19|20)[0-9]{2})(?![0-9]|:[0-9]))?"
_NUMERIC_DATE = re.compile(r"(?P<year>(?:19|20)[0-9]{2})[-/.](?P<month>[01]?[0-9])[-/.](?P<day>[0-3]?[0-9])(?![0-9])t?")
_HAN_DATE = re.compile(
    rf"(?:(?P<year>[0-9]{{4}})年)?(?P<month>{SMALL})月份?(?:(?P<day>{SMALL})(?:[日号]|(?![0-9个元块折%:点.天次])))?"
    rf"(?:{TO}(?P<last>{SMALL})[日号])?"
)
_DAY_FIRST = re.compile(
    rf"(?P<day>[0-3]?[0-9]){_NTH}?(?:{TO}(?P<last>[0-3]?[0-9]){_NTH}?)? (?:of )?(?P<month>{_MONTH}){_YEAR}"
)
_MONTH_FIRST = re.compile(
    rf"(?P<month>{_MONTH})\.? (?:the )?(?P<day>[0-3]?[0-9]){_NTH}?(?![0-9a-z]|:[0-9])"
    rf"(?:{TO}(?P<last>[0-3]?[0-9]){_NTH}?(?![0-9:]| ?[ap]m))?{_YEAR}"
)
_MONTH_ALONE = re.compile(
    rf"(?:(?<=in )|(?<=of )|(?<=til )|(?<=by )|(?<=ly )|(?<=next )|(?<=last )|(?<=mid-)|^(?=[a-z]+$)"
    r"|(?=[a-z]+ (?:19|20)[0-9]{2}\b))"
    rf"(?P<month>{_MONTH}){_YEAR}"
)
_DAY_ALONE = re.compile(
    rf"(?P<day>{SMALL})号(?![线楼口门床馆厅桌柜窗院位店])"
    rf"|(?P<nth>[0-3]?[0-9])(?:{_NTH}(?= of|[^ a-z]|$| at| and| to| is| in| for)"
    r"|日(?![内游以起])|(?<=月.)日|(?<=月..)日)"
)
_SLASHED = re.compile(
    r"([0-3]?[0-9])/([0-3]?[0-9])(?:/((?:20)?[0-9]{2}))?(?![0-9/])|([01][0-9])-([0-3][0-9])(?![0-9-])"
)
_LISTED = re.compile("[期个天年人件折]| months| days| years")  # 3/6/12期 is a list
_WEEKDAY = re.compile(
    rf"(?P<week>{any_of(WEEKS)})? ?(?P<first>{any_of(WEEKDAYS)})(?:{TO}(?P<last>{any_of(WEEKDAYS)}|[一二三四五六日]))?"
)
_DAY = re.compile(any_of(DAYS))
_TIME = re.compile(
    rf"(?P<before>{any_of(PERIODS)})? ?(?:(?:a )?(?P<part>half past |half (?=[a-z])|quarter past |quarter to ))?"
    rf"(?P<hour>{SMALL}|(?:{_HOURS})\b)"
    rf"(?:(?P<colon>:|\.(?=[0-9]{{2}} ?[ap]\.?m))(?P<minute>[0-5][0-9])(?::[0-5][0-9](?:\.[0-9]+)?)?(?![0-9])"
    rf"|(?P<oclock>[点时](?![间段长])| o['\" ]?clock)"
    rf"(?P<rest>半|一刻|三刻|钟|整|(?:[0-5][0-9]|[零二三四五]?十[{HAN_DIGITS}]?|零[{HAN_DIGITS}])分?|[0-9]分)?)?"
    rf"(?: ?(?P<after>{any_of(word for word in PERIODS if word.isascii())}))?"
)
_CLOCK_WORD = re.compile(any_of(CLOCK_WORDS))
_PAST_THE_HOUR = {
    "半": 30,
    "一刻": 15,
    "三刻": 45,
    "钟": 0,
    "整": 0,
    "half past ": 30,
    "half ": 30,
    "quarter past ": 15,
    "quarter to ": -15,
}


def read_date(text: str, position: int) -> list[Value]:
    shapes = (
        (_MONTH_FIRST, _MONTH_ALONE)
        if "a" <= text[position] <= "z"
        else (_NUMERIC_DATE, _HAN_DATE, _DAY_FIRST, _DAY_ALONE)
    )
    for shape in shapes:
        if match := shape.match(text, position):
            parts = match.groupdict()
            year, month = _part(parts.get("year")), _part(parts.get("month"))
            days = [_part(parts.get("day") or parts.get("nth")), *([_part(parts["last"])] if parts.get("last") else [])]
            if (month or 0) <= 12 and all((day or 0) <= 31 for day in days) and (month or days[0]):
                return [Value("date", date=(year, month, day), start=position, end=match.end()) for day in days]
    return _read_slashed(text, position)


def _read_slashed(text: str, position: int) -> list[Value]:
    """3/12 is read month first; the other order is kept in `readings`, for the same date written the other way."""
    match = _SLASHED.match(text, position)
    if (
        not match
        or _LISTED.match(text, match.end())
        or match[0] in ("24/7", "1/2", "1/3", "1/4", "3/4")
        or (match[4] and "0" not in (match[4][0], match[5][0]))
    ):
        return []
    first, second = int(match[1] or match[4]), int(match[2] or match[5])
    month, day = (first, second) if first <= 12 else (second, first)
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return []
    year = 2000 + int(match[3]) % 100 if match[3] else None
    return [Value("date", date=(year, month, day), start=position, end=match.end())]


def _part(text: str | None) -> int | None:
    return (MONTHS.get(text) or int(parse_number(text))) if text else None


def read_day(text: str, position: int) -> list[Value]:
    match = _WEEKDAY.match(text, position)
    if not match and (day := _DAY.match(text, position)):
        # 今晚 and 明早 also say which half of the day a time after them is in.
        shared = day[0][-1] in PERIODS and _TIME.match(text, day.end() - 1)
        loose = day[0] in _LOOSE_DAYS
        return [Value("day", DAYS[day[0]], start=position, end=day.end() - bool(shared), vague=loose, loose=loose)]
    if not match:
        return []
    days = WEEKDAYS[match["first"]]
    if match["last"]:
        last = (WEEKDAYS.get(match["last"]) or WEEKDAYS[f"周{match['last']}"])[-1]
        days = tuple((days[0] + step) % 7 for step in range(int(last - days[0]) % 7 + 1))
    week = WEEKS.get(match["week"], "")
    return [Value("weekday", days[0], week, readings=days, start=position, end=match.end(), vague=len(days) > 1)]


def read_time(text: str, position: int, *, exact_clock: bool) -> list[Value]:
    """With `exact_clock`, as in records, 7:30 is in the morning. In speech it may be either."""
    match = _TIME.match(text, position)
    if not match or not (match["colon"] or match["oclock"] or match["after"] or match["part"]):
        word = _CLOCK_WORD.match(text, position)
        return [Value("time", readings=(float(CLOCK_WORDS[word[0]]),), start=position, end=word.end())] if word else []
    hour = parse_number(match["hour"])
    period = PERIODS.get(match["after"] or match["before"])
    if hour > 24 or (not period and not match["rest"] and _is_no_time(match)):
        return []
    rest = match["rest"] or match["part"] or match["minute"] or "0"
    minutes = _PAST_THE_HOUR[rest] if rest in _PAST_THE_HOUR else parse_number(rest.rstrip("分"))
    exact = match["hour"][0] == "0" or (exact_clock and bool(match["colon"]))
    readings = tuple((hours * 60 + minutes) % 1440 for hours in hours_meant(hour, period, exact=exact))
    return [Value("time", hour, period or "", readings=readings, start=position, end=match.end())]


def _is_no_time(match: re.Match[str]) -> bool:
    """快一点 is "a bit faster", 两点建议 "two points", and 三点五万 a decimal."""
    following = match.string[match.end() : match.end() + 1]
    if not match["oclock"] or match["hour"].isascii():
        return False
    if match["oclock"] == "时" or match["hour"] == "一" or (following and following in HAN_DIGITS):
        return True
    return match["hour"] in "两二三" and not (following and following in "前后到至左开的")


def hours_meant(hour: float, period: str | None, *, exact: bool = False) -> tuple[float, ...]:
    if hour > 12 or (exact and not period):
        return (hour,)
    if period == "am":
        return (hour % 12,)
    if period == "pm":
        return (hour % 12 + 12,)
    if period == "noon":
        return (hour if hour >= 10 else hour + 12,)
    if period == "night":
        return (hour % 12 if hour == 12 or hour < 4 else hour + 12,)
    return hour % 12, hour % 12 + 12
