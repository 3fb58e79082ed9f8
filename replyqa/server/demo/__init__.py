"""Sample agents and conversations. The drafts and safety verdicts are sample data; the pipeline and gate are real."""

import json
import shlex
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from typing import Any

from django.db import transaction
from django.db.models import F

from audit.events import Actor
from audit.models import FailedCheck, QualityAudit
from replyqa.agents.keys import key_create
from replyqa.agents.models import Agent, ApiKey
from replyqa.analytics.rollups import rollups_outdate
from replyqa.configuration.services import agent_save
from replyqa.conversations.alerts import alert_close
from replyqa.conversations.models import Conversation
from replyqa.delivery.outbox import outbox_acknowledge
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.pipeline.providers import NoModel
from replyqa.pipeline.situation import Situation
from replyqa.pipeline.trace import Step
from replyqa.pipeline.writers import Written
from replyqa.review.decisions import draft_approve, draft_reject
from replyqa.review.models import Draft
from safety.models import Assessment
from safety.verdict import Source, normalise

Table = dict[str, Any]
DEMO = Actor("system", None, "sample data")
REVIEWED_AFTER = timedelta(minutes=3)
SAFE = {
    "safetyLevel": "safe",
    "category": "normal",
    "boundaryAction": "continue",
    "reason": "Sample verdict: an ordinary message.",
    "allowMemoryExtraction": False,
    "intent": "question",
}
FIRST_TURN = {
    "conversation": "try-1",
    "message": "How much is the oak desk?",
    "evidence": [{"kind": "tool", "name": "catalogue", "content": {"item": "oak desk", "price": 329}}],
    "draft": "The oak desk is $299. You can order it from the product page.",
}


@dataclass
class SampleWriter:
    turn: Table

    def draft(self, situation: Situation, step: Step) -> Written:
        return Written(self.turn.get("draft", ""), self.turn.get("confidence", 0.9))

    def rewrite(self, situation: Situation, step: Step, failed: Written, advice: list[str]) -> Written:
        if "rewrite" not in self.turn:
            raise NoModel
        return Written(self.turn["rewrite"], 0.9)


def demo_load() -> None:
    """An agent that already has one of the sample slugs is left as it is."""
    for name in ("shop", "companion"):
        sample = tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))
        with transaction.atomic():
            if not Agent.objects.filter(slug=sample["agent"]["slug"]).exists():
                agent = agent_save(document=sample["agent"], actor=DEMO)
                for conversation in sample["conversation"]:
                    _play(agent, conversation)


def demo_curl(address: str) -> str:
    secret = key_create(name="demo", agent=Agent.objects.get(slug="shop"), role=ApiKey.Role.BOT, actor=DEMO)[1]
    headers = f"-H 'Authorization: Bearer {secret}' -H 'Content-Type: application/json'"
    return f"curl {address}/api/v1/turns/ {headers} -d {shlex.quote(json.dumps(FIRST_TURN))}"


def _play(agent: Agent, sample: Table) -> None:
    for step in sample["turn"]:
        incoming = Incoming(
            agent=agent,
            conversation=sample["id"],
            contact=sample["id"],
            message=step["message"],
            kind=Conversation.Kind.SAMPLE,
            request={"evidence": step.get("evidence", [])},
        )
        verdict = normalise(SAFE | step.get("safety", {}), Source.SAMPLE)
        turn = turn_submit(incoming, caller=Caller(verdict=verdict, writer=SampleWriter(step)))
        if turn.draft and "review" in step:
            _review(turn.draft, step["review"])
        if "alert_note" in step:
            for alert in turn.conversation.alerts.filter(decided_at=None):
                alert_close(alert=alert, note=step["alert_note"], actor=DEMO)
    _backdate(turn.conversation, timedelta(days=sample.get("days_ago", 0)))


def _review(draft: Draft, decision: Table) -> None:
    Draft.objects.filter(pk=draft.pk).update(waiting_since=F("waiting_since") - REVIEWED_AFTER)
    if "reject" in decision:
        draft_reject(draft_id=draft.pk, actor=DEMO, reason=decision["reject"])
    else:
        outbox_acknowledge(delivery=draft_approve(draft_id=draft.pk, revision=draft.revision, actor=DEMO, **decision))


def _backdate(conversation: Conversation, age: timedelta) -> None:
    """Spread the samples over the last days, so that the dashboard has something to draw."""
    queue_times = ("created_at", "waiting_since", "due_at", "decided_at")
    audits = QualityAudit.objects.filter(conversation_key=conversation.pk)
    for rows, columns in (
        (Conversation.objects.filter(pk=conversation.pk), ("created_at", "last_message_at", "support_until")),
        (conversation.messages.all(), ("created_at",)),
        (conversation.turns.all(), ("created_at", "finished_at")),
        (conversation.deliveries.all(), ("created_at", "delivered_at")),
        (conversation.drafts.all(), queue_times),
        (conversation.alerts.all(), queue_times),
        (Assessment.objects.filter(conversation_key=conversation.pk), ("created_at",)),
        (audits, ("created_at",)),
        (FailedCheck.objects.filter(audit__in=audits), ("created_at",)),
    ):
        rows.update(**{column: F(column) - age for column in columns})
        rollups_outdate(created=rows.values_list("created_at", flat=True))
