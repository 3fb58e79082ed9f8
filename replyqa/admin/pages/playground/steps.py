"""A playground chat, turn by turn: each step of the trace beside what it produced."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from audit.models import QualityAudit
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.desk.markup import findings_of, stretches_of
from replyqa.conversations.models import Conversation
from replyqa.pipeline.models import Outcome, Turn

TURNS_SHOWN = 30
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
        _exchange(turn, [_judged(audit) for audit in attempts if audit.message_key == turn.message_id])
        for turn in list(turns)[::-1]
    ]


def _exchange(turn: Turn, attempts: Sequence[dict[str, Any]]) -> Exchange:
    tone, ending = ENDINGS.get(turn.shadow_outcome or turn.outcome, ("", turn.get_outcome_display()))
    unsent = attempts[-1] if attempts and turn.outcome != Outcome.SENT else None
    return Exchange(turn, tone, ending, unsent, list(_steps(turn, attempts)))


def _steps(turn: Turn, attempts: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    judged = iter(attempts)
    for step in turn.trace:
        shown = step | {"label": STEP_NAMES.get(step["name"], step["name"])}
        if step["name"] == "gate":
            shown["attempt"] = next(judged, None)
        elif step["name"] == "plan" and attempts:
            shown["evidence"] = [_readable(item) for item in attempts[0]["audit"].case.get("evidence", ())]
        yield shown


def _readable(item: dict[str, Any]) -> dict[str, Any]:
    content = item.get("content", "")
    return item | {"text": content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)}


def _judged(audit: QualityAudit) -> dict[str, Any]:
    findings = findings_of(audit.verdict)
    return {
        "audit": audit,
        "findings": findings,
        "stretches": stretches_of(audit.reply, findings),
        "passed_checks": [CHECK_LABELS[check["id"]] for check in audit.verdict["quality_checks"] if check["passed"]],
    }
