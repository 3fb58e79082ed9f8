"""Reading each text once, for a caller that judges many replies of the same conversations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from audit.gate.lexicon.matcher import Matcher
from audit.gate.reading.passage import Passage
from audit.gate.verdict import Verdict

_TEXTS_KEPT = 2048
_reader: ContextVar[Callable[[str, str, Matcher | None], Passage]] = ContextVar("reader", default=Passage)
# The last case that was judged, in full and with its policy, and its verdict.
last_judged: ContextVar[dict[str, Verdict] | None] = ContextVar("last_judged", default=None)


def read_passage(text: str, voice: str, additions: Matcher | None = None) -> Passage:
    return _reader.get()(text, voice, additions)


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside it, history and evidence that come again are not read again. No text is kept beyond its end."""
    reader, judged = _reader.set(lru_cache(_TEXTS_KEPT)(Passage)), last_judged.set({})
    try:
        yield
    finally:
        _reader.reset(reader)
        last_judged.reset(judged)
