"""A reply says that something was done, or is being done, only if the evidence shows it."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.turn import Turn


def performed_action_evidence(turn: Turn) -> Iterator[Finding]:
    for deed in turn.backing.unbacked_reports:
        attempt = turn.backing.attempt_at(deed)
        if attempt is None or attempt.ok:
            yield Finding("not_done", deed.clause)
        else:
            yield Finding("unknown" if attempt.status == "unknown" else "failed", deed.clause)
