"""What a text is searched by: English stems, Chinese characters and their pairs, and the gate's bilingual concepts.

Entries store their terms, so a change here needs a data migration that writes them again.
"""

import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from audit.gate.lexicon.words import STOP_WORDS, stem, word_set
from audit.gate.reading.passage import Passage
from audit.gate.reading.terms import concepts, is_han

_RUN = re.compile(r"[\u3400-\u9fff]+|[0-9]+(?:[.,][0-9]+)+|[^\W_\u3400-\u9fff]+(?:'[a-z]+)?")
_PARTICLES = word_set("particle")
_CODE_DIGITS = 5  # A shorter number is a price or a size, which many unrelated entries share.
_COLUMN = "^"

# A term that names a thing can find an entry. A hint only helps to choose among the entries found.
NAMES, HINT = 1.0, 0.3
CONCEPT = 0.5


@lru_cache(maxsize=2048)
def terms_of(text: str) -> dict[str, float]:
    """Each term, with its weight in a search. The result is shared: don't change it."""
    passage = Passage(text, "evidence")
    runs = [run.partition("'")[0] for run in _RUN.findall(passage.text) if not run.endswith("n't")]
    found = [
        *_words(runs),
        *(term for run in runs if is_han(run) for term in _characters(run)),
        *((name, HINT if name.startswith("@general.") else CONCEPT) for name in concepts(passage.terms)),
    ]
    return dict(sorted(found, key=lambda term: term[1]))  # Of a term's weights, the highest stands.


def entry_terms(texts: Iterable[str], columns: Iterable[str]) -> bytes:
    """Every row of a table has its columns' names, so they are kept apart from what the row says."""
    terms = {term for text in texts for term in terms_of(text)}
    terms.update(_COLUMN + term for column in columns for term in terms_of(column))
    codes = sorted(set(map(_code, terms)))
    return struct.pack(f"<{len(codes)}I", *codes)


def query_terms(text: str) -> dict[int, float]:
    terms = terms_of(text)
    as_columns = {_code(_COLUMN + term): HINT for term, weight in terms.items() if weight > HINT}
    return as_columns | {_code(term): weight for term, weight in terms.items()}


def _words(runs: list[str]) -> Iterator[tuple[str, float]]:
    stems = ["" if is_han(run) or run in STOP_WORDS else stem(run) if run.isalpha() else run for run in runs]
    for word in filter(None, stems):
        yield word, NAMES if _names(word) else HINT
    for first, second in pairwise(stems):
        if first and second:  # "iPhone 15" and "A-102" name what neither half does.
            yield f"{first} {second}", CONCEPT if first[0].isalpha() else HINT


def _names(word: str) -> bool:
    if word.isdigit():
        return len(word) >= _CODE_DIGITS
    return len(word) > 1 and word.isalnum()


def _characters(run: str) -> Iterator[tuple[str, float]]:
    for character, following in zip(run, [*run[1:], ""], strict=True):
        if character in _PARTICLES:
            continue
        # 桌子 is asked for, and 书桌 is on the list: before 子, one character is the whole noun.
        yield character, CONCEPT if following == "子" else HINT
        if following and (pair := character + following) not in STOP_WORDS:
            yield pair, HINT if following in _PARTICLES else NAMES


def _code(term: str) -> int:
    return zlib.crc32(term.encode())
