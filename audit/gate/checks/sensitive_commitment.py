"""A reply guarantees, claims an absolute or promises compensation only where a rule does."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.support.commitments import commitments, is_backed
from audit.gate.turn import Turn


def sensitive_commitment(turn: Turn) -> Iterator[Finding]:
    for clause, kind in commitments(turn.reply):
        if not is_backed(clause, kind, turn.facts.shelf):
            yield Finding(kind, clause)
