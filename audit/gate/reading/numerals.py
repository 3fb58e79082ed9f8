"""Numbers as people write them: 25,000, 2.5万, 两万五, twenty-five thousand."""

import re

from audit.gate.lexicon.words import word_set, word_table

_NUMERALS = {word: float(number) for word, number in word_table("numeral").items()}
HAN_DIGITS = "".join(word for word, number in _NUMERALS.items() if word > "\x80" and number < 10)
HAN_NUMERALS = "".join(word for word in _NUMERALS if word > "\x80")
NUMBER_WORDS = frozenset(word for word in _NUMERALS if word < "\x80")

_WORD = "|".join(sorted(NUMBER_WORDS, key=len, reverse=True))
DIGITS = r"[0-9]{1,3}(?:,[0-9]{3}){1,4}(?![0-9])(?:\.[0-9]{1,6})?|[0-9]{1,15}(?:\.[0-9]{1,6})?"
# In 四百五一把 the last 一 means "for one".
_MEASURES = "".join(word for word in word_set("unit.count.any") if len(word) == 1)
EACH = f"一(?:[{_MEASURES}斤平天晚年米]|小时|公斤)"
SMALL = rf"(?:[0-9]{{1,2}}|[{HAN_DIGITS}十]{{1,3}})"
NUMBER = (
    rf"(?:(?:{DIGITS})(?:[百千万亿]{{1,2}}(?![克米瓦卡兆])(?:[0-9]{{1,4}}[百千]?(?![0-9]))?"
    r"| (?:hundred|thousand|million|billion)\b)?"
    rf"|[{HAN_DIGITS}十](?:(?:(?<=[十零])|(?!{EACH}))[{HAN_NUMERALS}]){{0,15}}(?:点[{HAN_DIGITS}]{{1,3}}(?![十刻])[万亿]?)?"
    rf"|(?:{_WORD})\b"
    rf"(?:(?:(?<=ty)[ -]|(?:(?<=dred)|(?<=sand)|(?<=lion))(?: and)? |[ -](?=hund|thou|[mb]ill))(?:{_WORD})\b){{0,7}})"
)
_PIECE = re.compile(rf"{DIGITS}|点[{HAN_DIGITS}]+|[a-z]+|[{HAN_NUMERALS}]")


def parse_number(text: str) -> float:
    if text.isascii() and text[-1].isdigit():
        return float(text.replace(",", ""))
    total = section = pending = 0.0
    multiplier, after_zero = 1.0, False
    for piece in _PIECE.findall(text):
        if piece[0] == "点":
            section += pending + float("0." + "".join(f"{_NUMERALS[digit]:g}" for digit in piece[1:]))
            pending = 0
        elif piece[0].isdigit():
            pending = float(piece.replace(",", ""))
        elif (number := _NUMERALS.get(piece)) is None:
            continue
        elif number >= (10_000 if piece > "\x80" else 1000):
            total, section, pending = total + (section + pending or 1) * number, 0, 0
            multiplier, after_zero = number, False
        elif number >= (10 if piece > "\x80" else 100):
            section, pending = section + (pending or 1) * number, 0
            multiplier, after_zero = number, False
        else:
            pending = pending * 10 + number if piece > "\x80" else pending + number
            after_zero = after_zero or number == 0
    if not text.isascii() and multiplier > 10 and pending < 10 and not after_zero:
        pending *= multiplier / 10  # 两万五 leaves its 千 unsaid
    return round(total + section + pending, 6)
