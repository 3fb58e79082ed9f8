"""Splits normalised text into words. A Chinese character is a word of its own."""

import re
from collections.abc import Mapping

LINK = r"(?:https?://|www\.)[!-~]*[a-z0-9/]|[a-z0-9][a-z0-9_.+-]{0,40}@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
_TOKEN = re.compile(rf"{LINK}|[ap]\.m\b|e\.g\b|i\.e\b|[a-z][a-z0-9]*(?:'[a-z]+)?|[0-9]+(?:[,.:][0-9]+)*|[^ _]")

Tokens = tuple[list[str], list[int], list[int]]


def tokenise(text: str, spellings: Mapping[str, tuple[str, ...]]) -> Tokens:
    """The words, with where each starts and ends. `spellings` writes short forms out: "can't" is "can", "not"."""
    words: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for match in _TOKEN.finditer(text):
        word = match[0]
        start, end = match.span()
        if word in spellings or ("'" in word and len(word) > 2):
            parts = spellings.get(word) or _uncontracted(word, spellings)
            words.extend(parts)
            starts.extend([start] * len(parts))
            ends.extend([end] * len(parts))
        else:
            words.append(word)
            starts.append(start)
            ends.append(end)
    return words, starts, ends


def _uncontracted(word: str, spellings: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    if word.endswith("n't") and len(word) > 3:
        return word[:-3], "not"
    head, _, tail = word.partition("'")
    return head, *spellings.get(f"'{tail}", (tail,))
