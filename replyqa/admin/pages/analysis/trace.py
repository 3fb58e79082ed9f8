"""A turn's trace: each step with its time, its verdict and its calls to a model."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from audit.models import QualityAudit
from replyqa.admin.access import EVERYONE, page, scoped
from replyqa.admin.base import render_page
from replyqa.admin.customer_text import customer_text
from replyqa.admin.pages.analysis import cells
from replyqa.admin.pages.analysis.turns import outcome_of
from replyqa.admin.pages.analysis.verdict import verdict_shown
from replyqa.admin.pages.playground.steps import attempt_of, steps_of
from replyqa.pipeline.models import Turn


@page(EVERYONE)
def show(request: HttpRequest, pk: int) -> HttpResponse:
    turns = Turn.objects.select_related("agent", "conversation", "message__assessment", "delivery__message", "draft")
    turn = get_object_or_404(scoped(request, turns), pk=pk)

    def shown(text: str) -> str:
        return customer_text(text)

    audits = QualityAudit.objects.filter(message_key=turn.message_id).order_by("pk")
    attempts = [attempt_of(audit, shown) for audit in audits]
    steps = list(_timed(list(steps_of(turn, attempts, shown))))
    in_steps = {step["attempt"]["audit"] for step in steps if step.get("attempt")}
    context = {
        "title": _("Trace"),
        "turn": turn,
        "message": shown(turn.message.text),
        "sent": shown(turn.delivery.message.text) if turn.delivery else "",
        "outcome": outcome_of(turn),
        "conversation_url": cells.conversation_url(turn.conversation_id, turn.message_id),
        "milliseconds": turn.finished_at and (turn.finished_at - turn.created_at).total_seconds() * 1000,
        "verdict": turn.message.assessment and verdict_shown(turn.message.assessment),
        "steps": steps,
        "was_analysed": any(step["name"] == "analyse" for step in steps),
        "later": [attempt for attempt in attempts if attempt["audit"] not in in_steps],
    }
    return render_page(request, "analysis/trace.html", context)


def _timed(steps: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Lay the steps end to end, each with its share of their time."""
    whole, start = sum(step["milliseconds"] for step in steps) or 1, 0.0
    for step in steps:
        share, details = step["milliseconds"] / whole, step["details"]
        yield step | {
            "x": f"{min(start, 0.99):.2%}",
            "width": f"{max(share, 0.01):.2%}",
            "level": step["name"] == "analyse" and cells.level(details.get("safety_level", ""), details.get("source")),
        }
        start += share
