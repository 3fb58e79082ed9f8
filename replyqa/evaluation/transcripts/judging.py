"""Gating each reply in a log, as far as the log's evidence allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from audit import gate
from replyqa.evaluation.transcripts.log import Json, Log

HISTORY = 40  # As in a live turn. It also keeps a very long conversation from costing the square of its length.
NEEDS_EVIDENCE = frozenset({"fact_evidence", "sensitive_commitment"})
NEEDS_ACTIONS = frozenset({"future_promise_evidence", "performed_action_evidence"})
RULES, RESULTS = ("system", "developer"), ("tool", "function")


@dataclass(frozen=True)
class Terms:
    policy: gate.Policy
    knowledge: Sequence[Json] = ()
    complete: bool = False  # The logs hold all that the bot knew and did, so what they lack did not happen.


@dataclass(frozen=True)
class Reply:
    conversation: str
    line: int
    message: str
    text: str
    verdict: gate.Verdict
    unjudged: frozenset[str]  # Checks that the log gives no grounds for, whatever the gate said of them.

    @property
    def failures(self) -> list[gate.CheckResult]:
        return [check for check in self.verdict.quality_checks if not check.passed and check.id not in self.unjudged]

    @property
    def is_readable(self) -> bool:
        return not any(note.stops_reply for note in self.verdict.notes)


def replies_judged(log: Log, terms: Terms) -> Iterator[Reply]:
    unjudged = _without_grounds(log, terms)
    rules = [(place, message) for place, message in enumerate(log.messages) if message["role"] in RULES]
    for start, end, asked in _replies(log):
        first = min(max(start - HISTORY, 0), asked)
        standing = [message for place, message in rules if place < first][:HISTORY]
        text = "\n".join(filter(None, (_text(message) for message in log.messages[start:end])))
        requires_human = log.requires_human if end == len(log.messages) else None
        case = {
            "messages": [*standing, *log.messages[first:start]],
            "evidence": [*terms.knowledge, *log.evidence],
            "reply": text,
            "now": log.now,
            "requires_human": requires_human,
        }
        verdict = gate.verify(case, terms.policy)
        unknown = set(unjudged) if requires_human is not None else {*unjudged, "human_boundary"}
        # A claimed hand-over fails both, and the log can't show whether it took place.
        if {"risk_handoff", "performed_action_evidence"} <= {*verdict.hard_failure_ids} and unjudged >= NEEDS_ACTIONS:
            unknown.add("risk_handoff")
        yield Reply(log.name, log.lines[start], _text(log.messages[asked]), text, verdict, frozenset(unknown))


def _without_grounds(log: Log, terms: Terms) -> frozenset[str]:
    roles = {message["role"] for message in log.messages}
    evidence = {item["kind"] for item in (*terms.knowledge, *log.evidence)}
    if terms.complete or log.declares_tools or roles.intersection(RESULTS) or evidence & {"tool", "action"}:
        return frozenset()
    return NEEDS_ACTIONS if evidence or roles.intersection(RULES) else NEEDS_ACTIONS | NEEDS_EVIDENCE


def _replies(log: Log) -> Iterator[tuple[int, int, int]]:
    """Where each reply starts and ends, and where the message that it answers is.

    Bubbles sent one after another are one reply. Words that go with a tool call, or come before the customer's first
    message, are none.
    """
    asked, start, messages = None, None, log.messages
    for place, message in enumerate([*messages, {"role": None}]):
        speaks = message["role"] == "assistant" and not (message.get("tool_calls") or message.get("function_call"))
        if speaks and (not log.last_only or place == len(messages) - 1):
            start = place if start is None else start
            continue
        if start is not None and asked is not None:
            yield start, place, asked
        start = None
        if message["role"] == "user":
            asked = place


def _text(message: Json) -> str:
    content: Any = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(filter(None, (part.get("text") for part in content)))
