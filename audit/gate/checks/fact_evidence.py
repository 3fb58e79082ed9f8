"""Every value and state that a reply asserts is in the evidence, for the very thing that it is said of."""

from collections.abc import Iterator

from audit.gate.finding import Finding, shortened
from audit.gate.reading.facts import Statement
from audit.gate.support.assertions import state_claims
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.echo import Echoes
from audit.gate.support.fault import Fault
from audit.gate.support.grounds import Grounds
from audit.gate.support.states import judge_state
from audit.gate.support.values import ValueJudge
from audit.gate.turn import Turn

_MAX_CLAIMS = 200  # each is weighed against the whole evidence, so their number bounds the time


def fact_evidence(turn: Turn) -> Iterator[Finding]:
    setting = Setting(turn.reply, turn.dialogue, turn.sources)
    values = [Claim(setting, clause, value) for clause in turn.reply.clauses for value in clause.values]
    states = list(state_claims(setting))
    if len(values) + len(states) > _MAX_CLAIMS:
        yield Finding("too_many", details={"limit": _MAX_CLAIMS})
        return
    echoes = Echoes(turn.dialogue)
    if values:
        yield from map(_finding, ValueJudge(setting, turn.facts, echoes, turn.case.now).faults(values))
    if states:
        grounds = Grounds(setting, turn.facts, echoes)
        yield from map(_finding, filter(None, (judge_state(grounds, *state) for state in states)))


def _finding(fault: Fault) -> Finding:
    details = {"holder": _cite(fault.holder), "rival": _cite(fault.rival)}
    note = f"{fault.kind}_but" if fault.rival and fault.kind in ("unsupported", "customer_only") else fault.kind
    return Finding(note, fault.claim.value or fault.claim.clause, details)


def _cite(statement: Statement | None) -> str:
    return shortened(statement.citation) if statement else ""
