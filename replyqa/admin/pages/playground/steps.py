"""A playground chat, turn by turn: each step of the trace beside what it produced."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext_lazy as _

from audit.models import QualityAudit
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.desk.draft_details import EVIDENCE_FAULTS, EVIDENCE_KINDS
from replyqa.admin.pages.desk.markup import findings_of, stretches_of
from replyqa.conversations.models import Conversation
from replyqa.pipeline.models import Outcome, Turn

Show = Callable[[str], str]  # From stored text to what this user is shown of it.

TURNS_SHOWN = 30
WRITTEN = (QualityAudit.Purpose.DRAFT, QualityAudit.Purpose.REWRITE)
STEP_NAMES = {
    "analyse": _("Safety analysis"),
    "plan": _("Plan and evidence"),
    "speculate": _("Draft beside the analysis"),
    "choose_tools": _("Choose a tool, or reply"),
    "tool": _("Tool call"),
    "draft": _("Draft"),
    "gate": _("Gate"),
    "rewrite": _("Rewrite"),
}
ENDINGS: dict[str, tuple[str, Any]] = {
    Outcome.SENT: ("good", _("Would be sent")),
    Outcome.HELD: ("warn", _("Would be held")),
    Outcome.SILENT: ("info", _("No reply is due")),
    Outcome.REFUSED: ("warn", _("Would be refused")),
    Outcome.CRISIS: ("bad", _("Crisis: a person would be alerted")),
}


@dataclass(frozen=True)
class Exchange:
    turn: Turn
    tone: str
    ending: str
    unsent: dict[str, Any] | None  # The last draft, if the customer would not see it.
    steps: list[dict[str, Any]]


def exchanges_of(chat: Conversation) -> list[Exchange]:
    turns = chat.turns.select_related("message__assessment", "delivery__message").order_by("-pk")[:TURNS_SHOWN]
    attempts = QualityAudit.objects.filter(message_key__in=[turn.message_id for turn in turns]).order_by("pk")
    return [
        _exchange(turn, [attempt_of(audit) for audit in attempts if audit.message_key == turn.message_id])
        for turn in list(turns)[::-1]
    ]


def _exchange(turn: Turn, attempts: Sequence[dict[str, Any]]) -> Exchange:
    tone, ending = ENDINGS.get(turn.shadow_outcome or turn.outcome, ("", turn.get_outcome_display()))
    unsent = attempts[-1] if attempts and turn.outcome != Outcome.SENT else None
    return Exchange(turn, tone, ending, unsent, list(steps_of(turn, attempts)))


def steps_of(turn: Turn, attempts: Sequence[dict[str, Any]], show: Show = str) -> Iterator[dict[str, Any]]:
    unused = list(attempts)
    for step in turn.trace:
        shown = step | {"label": STEP_NAMES.get(step["name"], step["name"])}
        if step["name"] == "gate":
            shown["attempt"] = _take(unused, step["details"])
        elif step["name"] == "plan" and attempts:
            shown["evidence"] = [_readable(item, show) for item in attempts[0]["audit"].case.get("evidence", ())]
        yield shown


def _take(attempts: list[dict[str, Any]], details: dict[str, Any]) -> dict[str, Any] | None:
    """The first attempt that this run of the gate can have stored. One whose draft was thrown away stored none."""
    for place, attempt in enumerate(attempts):
        audit = attempt["audit"]
        if audit.purpose in WRITTEN and audit.quality_score == details.get("quality_score"):
            return attempts.pop(place)
    return None


def _readable(item: dict[str, Any], show: Show) -> dict[str, Any]:
    content = item.get("content", "")
    return item | {
        "kind": EVIDENCE_KINDS[item["kind"]],
        "fault": EVIDENCE_FAULTS.get(item.get("status", "")),
        "text": show(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)),
    }


def attempt_of(audit: QualityAudit, show: Show = str) -> dict[str, Any]:
    findings = [replace(finding, note=show(finding.note)) for finding in findings_of(audit.verdict)]
    reply = show(audit.reply)
    return {
        "audit": audit,
        "findings": findings,
        # The findings' offsets hold only for the text that was judged.
        "stretches": stretches_of(reply, findings if reply == audit.reply else []),
        "passed_checks": [CHECK_LABELS[check["id"]] for check in audit.verdict["quality_checks"] if check["passed"]],
    }
