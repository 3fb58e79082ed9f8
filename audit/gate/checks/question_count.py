"""A reply asks for one thing at most."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.turn import Turn


def question_count(turn: Turn) -> Iterator[Finding]:
    count = sum(ask.things for ask in turn.asks)
    if count > 1:
        for ask in turn.asks:
            yield Finding("too_many", ask, {"count": count})
