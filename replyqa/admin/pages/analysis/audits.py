"""Every run of the gate."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models.lookups import In
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.models import FailedCheck, QualityAudit
from replyqa.admin import filtering
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.analysis import cells
from replyqa.admin.pages.analysis.cells import Cell
from replyqa.admin.pages.analysis.listing import Filters, Listing, Rows
from replyqa.analytics.scans import unindexed
from replyqa.conversations.selectors import playground_keys
from replyqa.pipeline.models import Turn


class AuditFilters(Filters):
    # A reply is stored inside its whole case, which is too much to search through.
    q = None  # type: ignore[assignment]
    purpose = filtering.choice(_("Purpose"), QualityAudit.Purpose.choices)
    passed = filtering.yes_or_no(_("Passed"))
    failed_check = filtering.choice(_("Failed check"), list(CHECK_LABELS.items()), method="by_check")

    def by_check(self, rows: Rows, name: str, check_id: str) -> Rows:
        return rows.filter(In(unindexed("pk"), FailedCheck.objects.filter(check_id=check_id).values("audit")))


def _load(keys: Sequence[int], chosen: Any) -> Mapping[int, Any]:
    audits = QualityAudit.objects.defer("verdict").prefetch_related("failed_checks").in_bulk(keys)
    messages = [audit.message_key for audit in audits.values()]
    turns = dict(Turn.objects.filter(message__in=messages).values_list("message", "pk"))
    for audit in audits.values():
        vars(audit)["turn_key"] = turns.get(audit.message_key)
    return audits


def _reply(request: HttpRequest, audit: QualityAudit) -> Cell:
    return cells.words(audit.reply, cells.conversation_url(audit.conversation_key, audit.message_key))


def _result(request: HttpRequest, audit: QualityAudit) -> Cell:
    label, tone = (gettext("Passed"), "good") if audit.passed else (gettext("Failed"), "bad")
    return Cell(label, kind="badge", tone=tone)


def _time(request: HttpRequest, audit: Any) -> Cell:
    return cells.when(audit.created_at, reverse("turn_trace", args=[audit.turn_key]) if audit.turn_key else "")


AUDITS = Listing(
    name="quality_audits",
    title=_("Quality audits"),
    empty_text=_("Each time that the gate checks a reply in a conversation, its result is listed here."),
    rows=lambda: QualityAudit.objects.exclude(conversation_key__in=playground_keys()).order_by("-created_at", "-pk"),
    agent_path="agent_key",
    filters=AuditFilters,
    load=_load,
    columns=[
        (_("Reply"), _reply),
        (_("Result"), _result),
        (_("Failed checks"), lambda request, audit: cells.checks(audit.failed_checks.all())),
        (_("Score"), lambda request, audit: Cell(audit.quality_score, kind="figure")),
        (_("Purpose"), lambda request, audit: Cell(audit.get_purpose_display())),
        (_("Agent"), lambda request, audit: cells.agent(request, audit.agent_key)),
        (_("Time and trace"), _time),
    ],
)
