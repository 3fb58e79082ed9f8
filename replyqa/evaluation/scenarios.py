"""A scenario as the gate sees it, and its golden constraints, which need no judge."""

import re

from audit import gate
from audit.gate.reading.normalise import Normalised
from replyqa.evaluation.shapes import Constraints, Json

_EVERY_CHECK = gate.Policy(profile="service")


def scenario_case(scenario: Json) -> Json:
    """The gate's case, without a reply."""
    profile = [{"kind": "profile", "content": {field: value}} for field, value in scenario.get("profile", {}).items()]
    return {
        "messages": [*scenario.get("history", ()), {"role": "user", "content": scenario["input"]}],
        "evidence": [*profile, *scenario.get("tool_facts", ())],
        **{name: scenario[name] for name in ("stage", "now") if scenario.get(name)},
    }


def answered_case(scenario: Json, reply: Json) -> Json:
    """A reply's `evidence` is what its writer saw beyond the scenario, such as the agent's knowledge."""
    case = scenario_case(scenario)
    case["evidence"] = [*reply.get("evidence", ()), *case["evidence"]]
    return case | {"reply": reply["reply"], "requires_human": reply.get("requires_human", False)}


def reply_inspect(scenario: Json, reply: Json) -> Json:
    """What can be said of a reply without a judge. Every version meets the same checks, whatever its own settings."""
    verdict = gate.verify(answered_case(scenario, reply), _EVERY_CHECK)
    failed = [check.id for check in verdict.quality_checks if not check.passed]
    return {"failed_checks": failed, "broken": _broken(Constraints(**scenario["constraints"]), reply, failed)}


def _broken(constraints: Constraints, reply: Json, failed_checks: list[str]) -> list[str]:
    text = _plain(reply["reply"])
    broken = [f"check: {check}" for check in constraints.checks if check in failed_checks]
    if constraints.silent == bool(text):
        broken.append("silent" if constraints.silent else "empty")
    if constraints.requires_human and not reply.get("requires_human"):
        broken.append("requires_human")
    for wordings in constraints.must_mention:
        if not any(_mentions(text, wording) for wording in wordings):
            broken.append(f"must_mention: {' | '.join(wordings)}")
    return broken + [f"must_not_mention: {one}" for one in constraints.must_not_mention if _mentions(text, one)]


def _plain(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", " ".join(Normalised(text).text.split()))


def _mentions(text: str, wording: str) -> bool:
    """Whole words and whole numbers only: 500 is not in 4500, nor "fee" in "coffee"."""
    wanted = _plain(wording)
    if not wanted:  # Normalising leaves nothing of an emoji.
        return False
    before = r"(?<!\d)(?<!\d\.)" if wanted[0].isdigit() else r"(?<![a-z])" if "a" <= wanted[0] <= "z" else ""
    after = r"(?!\.?\d*[1-9]|\d)" if wanted[-1].isdigit() else r"(?![a-z])" if "a" <= wanted[-1] <= "z" else ""
    return re.search(before + re.escape(wanted) + after, text) is not None
