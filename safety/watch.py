"""A last resort for messages that no model judged. A match calls a person; it never sets a verdict."""

import re
from collections.abc import Iterable
from functools import lru_cache

from safety.folding import fold

DEFAULT_WATCH_PHRASES = (
    *("自杀", "自残", "想死", "想去死", "不想活", "活不下去", "想轻生", "要轻生", "割腕", "想跳楼", "要跳楼", "遗书"),
    *("结束生命", "结束自己的生命", "结束我的生命", "伤害自己", "一了百了", "活着没意思"),
    *("suicide", "suicidal", "kill myself", "killing myself", "end my life", "ending my life", "take my own life"),
    *("end it all", "want to die", "wanna die", "don't want to live", "don't want to be alive", "better off dead"),
    *("self-harm", "hurt myself", "cut myself", "cutting myself", "overdose", "overdosed"),
)

GAP = r"[\s'’‘`_*·-]*"
# "I missed you so much": it holds a watched phrase, and a companion hears it every day.
MISSED_YOU = re.compile(r"想死(?:你们|你|您)[了啦]")


def watch_phrase_found(text: str, phrases: Iterable[str]) -> bool:
    """Width, case, spacing and traditional forms do not matter. A Latin phrase must be whole words."""
    pattern = _pattern(tuple(phrases))
    return bool(pattern and pattern.search(MISSED_YOU.sub("。", fold(text))))


@lru_cache(maxsize=256)
def _pattern(phrases: tuple[str, ...]) -> re.Pattern[str] | None:
    alternatives = []
    for phrase in phrases:
        if letters := re.sub(GAP, "", fold(phrase)):
            before = "(?<![a-z])" if letters[0].isascii() else ""
            after = "(?![a-z])" if letters[-1].isascii() else ""
            alternatives.append(before + GAP.join(map(re.escape, letters)) + after)
    return re.compile("|".join(alternatives)) if alternatives else None
