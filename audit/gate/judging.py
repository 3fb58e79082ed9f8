"""The gate's entry points. Each raises CaseError for a malformed case."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from audit.gate.case import ACTIONS, parse_case
from audit.gate.checks import JUDGES
from audit.gate.finding import explain
from audit.gate.policy import Policy
from audit.gate.reading.rereading import last_judged
from audit.gate.reading.sources import Source
from audit.gate.remarks import REMARKS
from audit.gate.turn import Turn
from audit.gate.verdict import CheckResult, Note, Plan, Promise, Verdict

_DEFAULT_POLICY = Policy()


def verify(case: Mapping[str, Any], policy: Policy | None = None) -> Verdict:
    """Decide whether the case's reply may reach the customer."""
    turn = read_turn(case, policy)
    if (last := last_judged.get()) is None:
        return _verdict(turn)
    # A reply is judged when it is drafted, and again on its way out. If nothing has changed, neither can the verdict.
    whole = repr((turn.case, turn.policy))
    verdict = last.get(whole) or _verdict(turn)
    last.clear()
    last[whole] = verdict
    return verdict


def _verdict(turn: Turn) -> Verdict:
    results = tuple(_results(turn))
    notes = tuple(
        Note(name, *explain(name, findings, turn.reply, turn.language))
        for name, remark in REMARKS.items()
        if (findings := list(remark(turn)))
    )
    failures = [result for result in results if not result.passed]
    total = sum([result.weight for result in results])
    score = 100 * (total - sum(result.weight for result in failures)) // total if total else 100
    hard_failures = tuple(result.id for result in failures if result.hard)
    passed = not hard_failures and score >= turn.policy.threshold and not any(note.stops_reply for note in notes)
    return Verdict(turn.case.id, passed, score, turn.plan.scenario, hard_failures, results, notes)


def plan(case: Mapping[str, Any], policy: Policy | None = None) -> Plan:
    """What a reply to the case should be made of. The case needs no reply."""
    return read_turn(case, policy, needs_reply=False).plan


def promised_actions(case: Mapping[str, Any], policy: Policy | None = None) -> list[Promise]:
    """The later actions that the reply promises and no evidence backs."""
    turn = read_turn(case, policy)
    promises = []
    for deed in turn.backing.unbacked_promises:
        start, end = span = turn.reply.span(deed.clause.start, deed.clause.end)
        action = next((action for action in ACTIONS if action in deed.types), "other")
        promises.append(Promise(action, turn.case.reply[start:end], span))
    return promises


def evidence_status(item: Mapping[str, Any]) -> str:
    """How one piece of evidence went. Its content may show a failure that its `status` doesn't."""
    case = parse_case({"messages": [{"role": "user"}], "evidence": [item]}, needs_reply=False)
    return Source(case.evidence[0], 0).status


def read_turn(case: Mapping[str, Any], policy: Policy | None = None, *, needs_reply: bool = True) -> Turn:
    parsed = parse_case(case, needs_reply=needs_reply)
    policy = policy or _DEFAULT_POLICY
    if parsed.profile and parsed.profile != policy.profile:
        policy = replace(policy, profile=parsed.profile)
    return Turn(parsed, policy)


def _results(turn: Turn) -> Iterator[CheckResult]:
    policy, is_rightly_silent = turn.policy, turn.is_silent and turn.calls_for_silence
    for check, judge in JUDGES.items():
        if (mode := policy.mode_of(check)) == "off":
            continue
        weight, hard = policy.weight_of(check), mode == "hard"
        if is_rightly_silent or not (findings := list(judge(turn))):
            yield _passed(check, weight, hard)
        else:
            yield CheckResult(check, False, weight, hard, *explain(check, findings, turn.reply, turn.language))


@lru_cache(maxsize=256)
def _passed(check: str, weight: int, hard: bool) -> CheckResult:
    return CheckResult(check, True, weight, hard)
