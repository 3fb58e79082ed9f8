"""Tells which language a text is in, as far as the gate needs to know."""

import re
from typing import Literal

from audit.gate.lexicon.words import STOP_WORDS, word_set
from audit.gate.reading.normalise import HAN, Normalised, simplified
from audit.gate.reading.tokens import LINK, may_have_link

Language = Literal["zh-hans", "zh-hant", "en", "other"]

_HAN = re.compile(f"[{HAN}]")
_LINK = re.compile(LINK)
_LATIN_WORD = re.compile(r"(?<![0-9])[a-zà-öø-ɏḀ-ỿ]+(?![0-9])")
_OTHER_LETTER = re.compile(rf"[^\W\d_a-zà-öø-ɏḀ-ỿ{HAN}²µμ]")
_KANA = re.compile("[\u3041-\u30fa]")
_FOREIGN = word_set("foreign")
_ENGLISH = STOP_WORDS - _FOREIGN
_ONLY_ENGLISH = _ENGLISH - word_set("shared_with_other_languages")


def language_of(text: str) -> Language | None:
    """None when the text has no words to tell by. Chinese with English terms in it is Chinese."""
    language = read_language(Normalised(text).text)
    if language != "zh-hans":
        return language
    characters = "".join(set(_HAN.findall(text)))
    return "zh-hant" if simplified(characters) != characters else language


def read_language(plain: str) -> Language | None:
    """The same for normalised text, in which all Chinese is simplified."""
    if may_have_link(plain):
        plain = _LINK.sub(" ", plain)
    words = _LATIN_WORD.findall(plain)
    han = 0
    if not plain.isascii():
        han, other = len(_HAN.findall(plain)), len(_OTHER_LETTER.findall(plain))
        if other > han + 2 * len(words) or len(_KANA.findall(plain)) * 3 > han + 2 * len(words) + 2:
            return "other"
    english = sum(map(_ONLY_ENGLISH.__contains__, words))
    foreign = sum([word in _FOREIGN or not word.isascii() for word in words])
    if han and han >= 2 * max(english, foreign) and han * 3 >= len(words):
        return "zh-hans"
    if foreign > english and (foreign >= 2 or len(words) <= 2) and foreign * 6 >= len(words):
        return "other"
    if len(set(words)) >= 8 and not english and _ENGLISH.isdisjoint(words) and not any(map(str.isdigit, plain)):
        return "other"
    return "en" if words else None
