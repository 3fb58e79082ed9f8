"""Readers for amounts with their units, and for codes: ids, phone numbers and links."""

import re

from audit.gate.lexicon.words import STOP_WORDS, stem, word_set, word_table
from audit.gate.reading.moments import any_of
from audit.gate.reading.numerals import EACH, HAN_DIGITS, NUMBER, parse_number
from audit.gate.reading.value import Value

UNITS = {word: tuple(name.split(".", 1)) for word, name in word_table("unit").items()}
CURRENCIES = word_table("currency")
_LOOSE = word_table("loose_amount")
PHRASES = word_table("amount") | _LOOSE
_MULTIPLES = word_table("multiple")
_SHARES = {"百分之": 1, "千分之": 0.1, "万分之": 0.01}
_FRACTIONS = {"个半": 0.5, " and a half": 0.5, " and a quarter": 0.25, " and three quarters": 0.75}
_NO_NUMBER = re.compile(any_of(word_set("no_number")))
_NOT_A_UNIT = any_of(word_set("not_a_unit"))
_AMOUNT = re.compile(
    rf"(?P<sign>{any_of(CURRENCIES)}|[百千万]分之)? ?(?P<number>{NUMBER})"
    r"(?P<times>[kw](?![a-z])|(?<=[0-9])m(?![a-z])(?<=[$£€]...))?"
    rf"(?P<half>{any_of(_FRACTIONS)})?(?: (?P<large>{any_of(_MULTIPLES)}))?"
    r"[多余来]?(?:\+|(?: (?:more|extra|full|additional|consecutive|whole|free)))?"
    rf"(?:[ -]?(?!{_NOT_A_UNIT})(?P<unit>{any_of(UNITS)})"
    rf"(?P<tail>半(?![价票])|(?!{EACH})[0-9{HAN_DIGITS}](?![0-9.]))?)?"
)
_A_SUM = re.compile(any_of(word_set("before_sum")))
_A_SIZE = re.compile(f"(?:{any_of(word_set('before_size'))}) $")
_PHRASE = re.compile(any_of(PHRASES))
_NEXT_WORD = re.compile(r"[ -]([a-z]+)")
_PHONE = re.compile(
    r"(?:[0-9]{1,3}[ -])?\(?[0-9]{3,4}\)?[ .-]?[0-9]{3,4}[ .-][0-9]{4}(?![0-9])"
    r"|0[0-9]{1,4}[ -][0-9]{3,8}(?:[ -][0-9]{3,4})?(?![0-9])"
    r"|[0-9]{3}-[0-9]{3,4}-[0-9]{3,4}(?![0-9])|555-[0-9]{4}|(?:0[0-9]{2,}|[0-9]{8,})(?![0-9元a-z]|\.[0-9])"
    r"|[0-9]{1,3}(?:\.[0-9]{1,4}){2,3}(?![0-9])"  # a version, or a network address
)
_CODE = re.compile(r"[a-z0-9]+(?:[-_](?=[a-z]{0,3}[0-9])[a-z0-9]+|_[a-z]+){0,6}")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|x|s)\b|x(?=[0-9])")
_FIGURE = re.compile(r"([0-9]{1,15})[a-z]?")  # 16A may be a flat or a current
_SEPARATORS = re.compile(r"[^a-z0-9]")


def read_phone(text: str, position: int) -> list[Value]:
    match = _PHONE.match(text, position)
    return [_code(match)] if match else []


def read_code(text: str, position: int) -> list[Value]:
    match = _CODE.match(text, position)
    return [_code(match)] if match and any(map(str.isdigit, match[0])) else []


def _code(match: re.Match[str]) -> Value:
    code = _SEPARATORS.sub("", match[0])
    figure = _FIGURE.fullmatch(code)
    amount = float(figure[1]) if figure else 0
    vague = sum(map(str.isdigit, code)) < 3
    return Value("code", amount, code=code, start=match.start(), end=match.end(), vague=vague)


def read_phrase(text: str, position: int) -> list[Value]:
    """Amounts with no number in them: "half an hour", "半价"."""
    if not (match := _PHRASE.match(text, position)):
        return []
    kind, amount, scale = PHRASES[match[0]].split()
    loose = match[0] in _LOOSE
    vague = loose or (match[0].startswith(("a ", "an ")) and amount == "1")
    return [Value(kind, float(amount), scale=float(scale), start=position, end=match.end(), vague=vague, loose=loose)]


def read_amount(text: str, position: int) -> list[Value]:
    match = _AMOUNT.match(text, position)
    if not match or _NO_NUMBER.match(text, position):
        return []
    written = match["number"]
    value = Value("number", parse_number(written), start=position, end=match.end())
    if match["times"] == "w" and value.amount >= 100 and not _A_SUM.search(text, max(0, position - 8), position):
        return [Value("power", value.amount, "w", start=position, end=match.end("times"))]
    if match["times"]:
        value.amount *= {"k": 1e3, "w": 1e4, "m": 1e6}[match["times"]]
    if match["half"]:
        value.amount += _FRACTIONS[match["half"]]
    if match["large"]:
        value.amount *= int(_MULTIPLES[match["large"]])
    if match["sign"] in _SHARES:
        value.kind, value.amount = "percent", round(value.amount * _SHARES[match["sign"]], 6)
        value.end = match.end("number")
    elif match["sign"]:
        value.kind, value.unit = "money", CURRENCIES[match["sign"]]
        value.end = max(match.end("number"), match.end("times"), match.end("large"))
    elif match["unit"]:
        _apply_unit(value, match)
    elif not _read_without_unit(value, match):
        return []
    if not written[0].isdigit():
        value.vague = value.amount == 1 or (written.isascii() and value.kind == "number")
        if len(written) >= 2 and all(digit in HAN_DIGITS for digit in written[:2]) and value.unit != "off":
            return _neighbours(value, written)
    return [value]


def _apply_unit(value: Value, match: re.Match[str]) -> None:
    value.kind, detail = UNITS[match["unit"]]
    value.end = match.end("unit")
    if value.kind == "money":
        value.unit, value.scale = ("", float(detail)) if detail[0].isdigit() else (detail, 1)
        if match["unit"] in "块毛" and match["tail"] and match["tail"] != "半":
            value.amount, value.end = value.amount + parse_number(match["tail"]) / 10, match.end()
    elif detail == "tenths_paid":  # 八折 and 85折 give the share that is left to pay
        value.amount, value.unit = round(100 - value.amount * (10 if value.amount < 10 else 1), 4), "off"
    elif detail == "tenths":
        value.amount *= 10
        if match["tail"]:  # 九成二
            value.amount += 5 if match["tail"] == "半" else parse_number(match["tail"])
            value.end = match.end()
    elif value.kind in ("count", "number", "percent"):
        value.unit = match["unit"] if value.kind != "percent" else detail.removeprefix("any")
    else:
        value.unit, value.scale = match["unit"], float(detail)
        if match["tail"] == "半":
            value.amount, value.end = value.amount + 0.5, match.end()
        elif match["tail"] and match["unit"] == "斤" and match.string.startswith("两", match.end()):
            value.amount, value.end = value.amount + parse_number(match["tail"]) / 10, match.end() + 1
        elif match["tail"] and match["unit"] == "米":  # 一米四
            value.amount, value.end = value.amount + parse_number(match["tail"]) / 10, match.end()
            if (hundredths := match.string[value.end : value.end + 1]) and hundredths in HAN_DIGITS:
                value.amount, value.end = value.amount + parse_number(hundredths) / 100, value.end + 1


def _read_without_unit(value: Value, match: re.Match[str]) -> bool:
    """Whether a number with no known unit is a value. Before an English noun it counts that noun."""
    text, written = match.string, match["number"]
    value.end = max(match.end("number"), match.end("times"), match.end("large"))
    if not written.isascii():
        return written[0].isdigit() or (
            len(written) > 1 and _is_whole_numeral(written, text[value.end : value.end + 1])
        )
    if ordinal := _ORDINAL.match(text, value.end):
        value.end = ordinal.end()
    elif "a" <= text[value.end : value.end + 1] <= "z":
        return False
    if (
        (noun := _NEXT_WORD.match(text, value.end))
        and noun[1] not in STOP_WORDS
        and value.amount.is_integer()
        and value.amount < 1000
        and not _A_SIZE.search(text, max(0, value.start - 12), value.start)
    ):
        value.kind, value.unit = "count", stem(noun[1])
    return True


def _is_whole_numeral(written: str, following: str) -> bool:
    """两万五 is a number anywhere, and 八十 where no word goes on from it."""
    return any(mark in written for mark in "百千万亿") or (
        "十" in written and (not following.isalpha() or following in "了啦多")
    )


def _neighbours(value: Value, written: str) -> list[Value]:
    """两三天 is a range, and 二零二七 a row of digits."""
    low, high = (parse_number(digit + written[2:]) for digit in written[:2])
    if len(written) > 3 or high <= low:
        return [value]
    return [
        Value(value.kind, amount, value.unit, value.scale, start=value.start, end=value.end, edge=edge)
        for amount, edge in ((low, "start"), (high, "end"))
    ]
