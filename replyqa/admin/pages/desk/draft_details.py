"""What there is to know about a draft: the gate's view of a text, the evidence, and the versions before it."""

import json
from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from audit.models import QualityAudit
from replyqa.admin.pages.desk.markup import changes_between, findings_of, stretches_of
from replyqa.conversations.models import Message
from replyqa.review.decisions import draft_advice, is_edit
from replyqa.review.models import Draft
from safety.verdict import SafetyLevel

VERSIONS_SHOWN = 8
EVIDENCE_KINDS = {
    "tool": _("Look-up"),
    "action": pgettext_lazy("what a tool did", "Action"),
    "knowledge": _("Knowledge"),
    "profile": _("Profile"),
}
EVIDENCE_FAULTS = {
    "empty": _("Found nothing"),
    "error": pgettext_lazy("a call", "Failed"),
    "unknown": _("Outcome unknown"),
}


def judged_now(draft: Draft, text: str) -> dict[str, Any]:
    """The gate is run afresh: the agent's checks may have changed since the draft was held."""
    verdict = draft_advice(draft, text) if text.strip() else None
    edited = is_edit(draft.text, text)
    changes = changes_between(draft.text, text) if edited and draft.text else []
    return judged(text, verdict.as_dict() if verdict else None) | {"edited": edited, "changes": changes}


def judged(text: str, verdict: Mapping[str, Any] | None) -> dict[str, Any]:
    findings = findings_of(verdict) if verdict else []
    failed = {check["id"] for check in verdict["quality_checks"] if not check["passed"]} if verdict else set()
    return {
        "text": text,
        "verdict": verdict,
        "findings": findings,
        "stretches": stretches_of(text, findings),
        "promises": "future_promise_evidence" in failed,
    }


def riskiest_message(draft: Draft) -> Message:
    """A burst of messages gets one draft, under the strictest of their verdicts."""
    covered = Message.objects.filter(conversation=draft.conversation_id, turn__superseded_by__message=draft.message_id)
    return max(
        [draft.message, *covered.select_related("assessment", "sender")],
        key=lambda message: SafetyLevel(message.assessment.safety_level).rank if message.assessment else 0,
    )


def evidence_of(draft: Draft) -> list[dict[str, Any]]:
    """This turn's look-ups and actions come before the standing knowledge."""
    order = list(EVIDENCE_KINDS)
    return [
        {
            "kind": EVIDENCE_KINDS[item["kind"]],
            "name": item.get("name"),
            "fault": EVIDENCE_FAULTS.get(item.get("status")),
            "records": _records(item.get("content")),
        }
        for item in sorted(draft.case.get("evidence", ()), key=lambda item: order.index(item["kind"]))
    ]


def _records(content: Any) -> list[dict[str, Any]]:
    return [
        {"fields": [(name, _plain(value)) for name, value in record.items()]}
        if isinstance(record, dict)
        else {"text": _plain(record)}
        for record in (content if isinstance(content, list) else [content])
        if record is not None
    ]


def _plain(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def versions_of(draft: Draft) -> list[dict[str, Any]]:
    """The texts that were tried for this message, newest first, each as a change to the one before."""
    audits = QualityAudit.objects.filter(message_key=draft.message_id).exclude(
        purpose=QualityAudit.Purpose.BEFORE_SENDING
    )
    newest_first = list(audits.order_by("-pk")[: VERSIONS_SHOWN + 1])
    instructions = dict(draft.revisions.values_list("audit", "instruction"))
    labels: dict[str, Any] = {
        QualityAudit.Purpose.DRAFT: _("Written again"),
        QualityAudit.Purpose.ADVICE: _("A person's edit"),
    }
    return [
        {
            "audit": audit,
            "label": labels[audit.purpose] if audit.purpose in labels and before else audit.get_purpose_display(),
            "instruction": instructions.get(audit.pk),
            "changes": changes_between(before.reply, audit.reply) if before else [],
            **judged(audit.reply, audit.verdict),
        }
        for audit, before in zip(newest_first[:VERSIONS_SHOWN], [*newest_first[1:], None], strict=False)
    ]
