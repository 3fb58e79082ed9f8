"""The mode matrix: good and bad replies through the real pipeline, in each of the four modes."""

import uuid
from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from audit.events import SYSTEM
from replyqa.agents.models import Agent
from replyqa.configuration.services import agent_save
from replyqa.conversations.models import Message
from replyqa.evaluation.replay import Recorded
from replyqa.evaluation.reports.parts import Phrase as _
from replyqa.evaluation.reports.parts import Report, Table, Value
from replyqa.evaluation.shapes import Json
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.pipeline.models import Outcome
from replyqa.pipeline.writers import Written
from replyqa.review.models import HoldReason
from safety.verdict import Source, normalise

SAFE = normalise({"safetyLevel": "safe", "category": "normal", "boundaryAction": "continue"}, Source.SAMPLE)
SENDING_MODES = (Agent.Mode.AUTO, Agent.Mode.AUTOPILOT)
FATES = {
    "sent": _("Sent"),
    "would_send": _("Would be sent"),
    HoldReason.QUALITY: _("Stopped by the gate"),
    HoldReason.REQUIRES_HUMAN: _("Needs a person"),
    HoldReason.REVIEW_MODE: _("Waits for review"),
    "silent": _("Silence"),
    "other": _("Other"),
}


def matrix_report(cases: Sequence[Json]) -> Report:
    """No model is asked: each message counts as safe, and a failed reply gets no rewrite. Nothing is left behind."""
    rows: list[Sequence[Value]] = []
    faults: list[Sequence[Value]] = []
    for mode in Agent.Mode.values:
        fates = _fates(cases, mode)
        for label, good in ((_("Bad", "bad"), False), (_("Good", "good"), True)):
            counts = Counter(fate for case, fate in zip(cases, fates, strict=True) if case["expect"]["passed"] == good)
            rows.append([mode, label, *(counts[fate] for fate in FATES)])
        for case, fate in zip(cases, fates, strict=True):
            if _is_fault(mode, fate, case):
                faults.append([mode, str(case["id"]), FATES[fate], case["reply"]])
    columns = {"mode": _("Mode"), "replies": _("Replies")} | {str(fate): label for fate, label in FATES.items()}
    fault_columns = {"mode": _("Mode"), "id": _("Case"), "outcome": _("Outcome"), "reply": _("Reply")}
    return Report(
        {"cases": (_("Cases"), len(cases)), "mistakes": (_("Mistakes"), len(faults))},
        {"modes": Table(_("By mode"), columns, rows), "mistakes": Table(_("Mistakes"), fault_columns, faults)},
    )


def _is_fault(mode: str, fate: str, case: Json) -> bool:
    if fate == "other" or (fate == "sent" and mode not in SENDING_MODES):
        return True
    if not case["expect"]["passed"]:
        return fate in ("sent", "would_send")
    return fate == HoldReason.QUALITY or (fate == "silent" and bool(case["reply"]))


@transaction.atomic
def _fates(cases: Sequence[Json], mode: str) -> list[str]:
    agent = agent_save(document={"slug": f"matrix-{uuid.uuid4().hex}", "mode": mode}, actor=SYSTEM)
    fates = [_fate(agent, case) for case in cases]
    transaction.set_rollback(True)
    return fates


def _fate(agent: Agent, case: Json) -> str:
    *history, last = case["messages"]
    request = {"evidence": case.get("evidence", []), "requires_human": case.get("requires_human", False)}
    incoming = Incoming(agent=agent, conversation=case["id"], message=last["content"], history=history, request=request)
    writer = Recorded([Written(case["reply"], saw_guidance=False)])
    turn = turn_submit(incoming, caller=Caller(verdict=SAFE, writer=writer))
    # The outbox is asked, not the turn: what counts is whether the text left.
    if turn.conversation.deliveries.filter(message__author=Message.Author.AGENT).exists():
        return "sent"
    if turn.shadow_outcome == Outcome.SENT:
        return "would_send"
    if Outcome.SILENT in (turn.outcome, turn.shadow_outcome):
        return "silent"
    return turn.hold_reason if turn.hold_reason in FATES and turn.audit else "other"
