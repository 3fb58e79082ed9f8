"""Reading each text once, for a caller that judges many replies of the same conversations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from audit.gate.lexicon.matcher import Matcher
from audit.gate.reading.passage import Passage

_TEXTS_KEPT = 2048
_reader: ContextVar[Callable[[str, str, Matcher | None], Passage]] = ContextVar("reader", default=Passage)


def read_passage(text: str, voice: str, additions: Matcher | None = None) -> Passage:
    return _reader.get()(text, voice, additions)


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside it, history and evidence that come again are not read again. No text is kept beyond its end."""
    token = _reader.set(lru_cache(_TEXTS_KEPT)(Passage))
    try:
        yield
    finally:
        _reader.reset(token)
