"""A turn that is at risk or high-intent goes to a person."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.turn import Turn


def human_boundary(turn: Turn) -> Iterator[Finding]:
    if turn.needs_person and not turn.case.requires_human:
        yield Finding("at_risk" if turn.plan.at_risk else "high_intent")
