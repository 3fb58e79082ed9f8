import re
import unicodedata
from functools import cache
from typing import Any

INVISIBLE = re.compile(r"[\x00\u00ad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")


def fold(text: str) -> str:
    """One spelling for comparison: half-width, lower case, simplified characters, nothing invisible."""
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold()
    return text if text.isascii() else str(_simplifier().convert(text))


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("tw2s")  # unlike t2s, it also reads 著 as 着
