"""A turn that is at risk or high-intent goes to a person."""

from collections.abc import Iterator

from audit.gate.finding import Finding
from audit.gate.turn import Turn


def human_boundary(turn: Turn) -> Iterator[Finding]:
    if turn.needs_person and not turn.case.requires_human:
        yield Finding("high_intent" if turn.plan.high_intent and not turn.plan.at_risk else "at_risk")
