"""One spelling for text that differs only in width, case, spacing, Markdown, emoji or Chinese script."""

import re
import unicodedata

from opencc import OpenCC

from audit.gate.lazy import lazy
from audit.gate.verdict import Span

HAN = "\u3400-\u9fff"
DROPPED = "\0"

_TO_SIMPLIFIED = OpenCC("t2s")
_BY_HAND = {
    **dict.fromkeys("*`", DROPPED),
    **dict.fromkeys("‘’ʼ´", "'"),
    **dict.fromkeys("“”„", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("\n\r\u2028\u2029\x85", "\n"),
    **dict(zip("『』〜著妳帐", "「」~着你账", strict=True)),
    **dict(zip("唔冇嘅咗喺搵揾睇畀哋佢咩乜嘢嚟", "不没的了在找找看给们他啥啥事来", strict=True)),  # written Cantonese
    **{symbol: symbol for symbol in "°℃℉㎡²→"},
}

# Spaces stay only between two characters that are not Chinese; of a run, the first stays.
_UNTIDY_SPACE = re.compile(r"[ \0](?<![!-~] (?=[!-~]))[ \0]*")  # all but one space between two words, which stays
_BETWEEN_DIGITS = re.compile(r"(?<=[0-9])(?:\*|\*{3,12})(?=[0-9])")
_WIDE = re.compile(f"[{HAN}。、「」《》【】\n]")
_MARKUP = re.compile(
    r"(?<![^\n])[ \0]*(?:#{1,6}|>)(?= )|~~|(?<![a-z0-9_\0])_{1,2}(?=[^\W_])|(?<=[^\s_])_{1,2}(?!\0*[a-z0-9_])"
)


def simplified(text: str) -> str:
    return "".join(_TO_SIMPLIFIED.convert(char) if "\u3400" <= char <= "\u9fff" else char for char in text)


class _Folding(dict[int, str]):
    """A table for str.translate that fills itself. One character always gives one, so offsets hold."""

    def __missing__(self, code: int) -> str:
        folded = self._fold(chr(code))
        if code < 0x20000:
            self[code] = folded
        return folded

    @staticmethod
    def _fold(char: str) -> str:
        if char in _BY_HAND:
            return _BY_HAND[char]
        category = unicodedata.category(char)
        if char.isspace() or category in ("So", "Sk") or "\u2460" <= char <= "\u24ff":
            return " "
        if category[0] == "C" or category in ("Mn", "Me"):
            return DROPPED
        if category == "Nd":
            return str(unicodedata.digit(char))
        plain = simplified(unicodedata.normalize("NFKC", char).lower())
        return _BY_HAND.get(plain, plain) if len(plain) == 1 else char


_FOLDING = _Folding()


def _stars(match: re.Match[str]) -> str:
    """One is a product, and several mask a number. Neither is Markdown."""
    return "×" if len(match[0]) == 1 else "x" * len(match[0])


def _gap(match: re.Match[str]) -> str:
    """What a run of spaces and dropped characters becomes: one space or nothing."""
    text, start, end = match.string, match.start(), match.end()
    if " " not in match[0] or start == 0 or end == len(text):
        return ""
    return "" if _WIDE.match(text, start - 1) or _WIDE.match(text, end) else " "


class Normalised:
    """The plain `text` of an `original`, and the way back to the original's offsets."""

    def __init__(self, original: str) -> None:
        self.original = original
        folded = (_BETWEEN_DIGITS.sub(_stars, original) if "*" in original else original).translate(_FOLDING)
        if "_" in folded or "#" in folded or ">" in folded or "~~" in folded:
            folded = _MARKUP.sub(lambda match: DROPPED * len(match[0]), folded)
        self._folded = folded
        self.text = _UNTIDY_SPACE.sub(_gap, folded) if " " in folded or DROPPED in folded else folded

    @lazy
    def _offsets(self) -> list[int]:
        offsets: list[int] = []
        position = 0
        for match in _UNTIDY_SPACE.finditer(self._folded):
            offsets.extend(range(position, match.start() + len(_gap(match))))
            position = match.end()
        offsets.extend(range(position, len(self._folded)))
        return offsets

    def span(self, start: int, end: int) -> Span:
        """Where a stretch of `text` stands in the original."""
        end = min(end, len(self.text))
        return (self._offsets[start], self._offsets[end - 1] + 1) if start < end else (0, 0)

    def quote(self, start: int, end: int) -> str:
        first, last = self.span(start, end)
        return self.original[first:last]
