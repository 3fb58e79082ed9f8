"""A reply promises a later action only if it has been arranged, or a rule says that it will happen."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.turn import Turn


def future_promise_evidence(turn: Turn) -> Iterator[Finding]:
    for deed in turn.backing.unbacked_promises:
        yield Finding("not_arranged", deed.clause)
