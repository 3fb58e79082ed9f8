"""A claim that the evidence does not support."""

from typing import NamedTuple

from audit.gate.reading.facts import Statement
from audit.gate.support.claim import Claim


class Fault(NamedTuple):
    """`kind` names a note. `holder` has the claim's value but is about something else; `rival` is what was meant."""

    kind: str
    claim: Claim
    holder: Statement | None = None
    rival: Statement | None = None
