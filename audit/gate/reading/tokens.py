"""Splits normalised text into words. A Chinese character is a word of its own."""

import re
from collections.abc import Mapping
from itertools import accumulate

LINK = r"(?:https?://|www\.)[!-~]*[a-z0-9/]|[a-z0-9][a-z0-9_.+-]{0,40}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
_WORD = r"[ap]\.m\b|e\.g\b|i\.e\b|[a-z][a-z0-9à-öø-ÿ]*(?:'[a-z]+)?|[0-9]+(?:[,.:][0-9]+)*|[^ _]"
_TOKEN, _TOKEN_OR_LINK = re.compile(f"({_WORD})"), re.compile(f"({LINK}|{_WORD})")

Tokens = tuple[list[str], list[int], list[int]]


def may_have_link(text: str) -> bool:
    """Looking for an address at every word is slow, and few texts have one."""
    return "@" in text or "://" in text or "www." in text


def tokenise(text: str, spellings: Mapping[str, tuple[str, ...]]) -> Tokens:
    """The words, with where each starts and ends. `spellings` writes short forms out: "can't" is "can", "not"."""
    pieces = (_TOKEN_OR_LINK if may_have_link(text) else _TOKEN).split(text)  # gaps and words, in turn
    offsets = list(accumulate(map(len, pieces)))
    words, starts, ends = pieces[1::2], offsets[:-1:2], offsets[1::2]
    if "'" not in text and spellings.keys().isdisjoint(words):
        return words, starts, ends
    short = [index for index, word in enumerate(words) if word in spellings or ("'" in word and len(word) > 2)]
    for index in reversed(short):
        parts, place = spellings.get(words[index]) or _uncontracted(words[index], spellings), slice(index, index + 1)
        words[place], starts[place], ends[place] = parts, starts[place] * len(parts), ends[place] * len(parts)
    return words, starts, ends


def _uncontracted(word: str, spellings: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    if word.endswith("n't") and len(word) > 3:
        return word[:-3], "not"
    head, _, tail = word.partition("'")
    return head, *spellings.get(f"'{tail}", (tail,))
