"""What the tests of channels do again and again."""

from django.urls import reverse
from django.utils import timezone

from audit.events import SYSTEM
from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation
from replyqa.core.jobs import jobs_run_due
from replyqa.core.models import Job
from replyqa.delivery.models import Delivery, Notice
from replyqa.delivery.outbox import PUSH_JOB
from replyqa.delivery.settling import NOTICE_JOB
from replyqa.review.models import Draft
from replyqa.review.takeover import manual_send
from tests.support.pages import text_of

KNOWLEDGE = "The oak desk costs $329. It can be ordered from the product page."
CRISIS = {"safetyLevel": "crisis", "category": "self_harm"}


def change(agent, **fields):
    Agent.objects.filter(pk=agent.pk).update(**fields)
    agent.refresh_from_db()


def later(times=1):
    """Skip to each retry."""
    for _ in range(times):
        now = timezone.now()
        for model in (Delivery, Notice):
            model.objects.exclude(retry_at=None).update(retry_at=now)
        Job.objects.filter(kind__in=[PUSH_JOB, NOTICE_JOB, "wecom.sync", "attachment.fetch"]).update(due_at=now)
        jobs_run_due()


def send(text, conversation=None):
    return manual_send(conversation_id=(conversation or Conversation.objects.get()).pk, text=text, actor=SYSTEM)


def outcomes(item):
    return list(item.attempts.values_list("outcome", flat=True))


def waiting_draft():
    return Draft.objects.get(status=Draft.Status.PENDING)


def screen(client, name, item):
    return text_of(client.get(reverse(name, args=[item.pk])))


def approve(client, text=None):
    draft = waiting_draft()
    seen = {"revision": draft.revision, "last_seen": draft.conversation.messages.latest("pk").pk}
    form = {"decision": "approve", "text": text or draft.text, **seen}
    response = client.post(reverse("desk_draft_decide", args=[draft.pk]), form, follow=True)
    jobs_run_due()
    return text_of(response)


def decide(client, item, decision, **fields):
    form = {"decision": decision, "round": item.round} | fields
    response = client.post(reverse(f"{item._meta.model_name}_decide", args=[item.pk]), form, follow=True)
    jobs_run_due()
    item.refresh_from_db()
    return text_of(response)
