"""Replies and events, checked as a receiver would: with the Standard Webhooks library."""

from datetime import UTC, datetime, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from replyqa.channels import webhooks
from replyqa.conversations.models import Alert
from replyqa.core.jobs import job_enqueue, jobs_run_due
from replyqa.delivery.models import Channel, Delivery, Destination, Notice
from replyqa.review.models import Draft
from tests.channels.steps import CRISIS, approve, change, later, send, waiting_draft
from tests.support.connecting import SIGNING_SECRET, make_destination, make_reply_webhook
from tests.support.factories import GOOD, api_client, submit
from tests.support.model_server import Raw


def verified(call, secret=SIGNING_SECRET):
    return Webhook(secret).verify(call.content, dict(call.headers))


def test_the_secret_signs_a_known_vector():
    signature = Webhook(SIGNING_SECRET).sign("evt_1", datetime.fromtimestamp(1700000000, UTC), b'{"type":"reply.sent"}')
    assert signature == "v1,xRlqDIXoghCCSx3RVcXepNwX3Ex5NkIJiiz1xStYet4="


def test_an_approved_reply_is_posted_and_leaves_the_outbox(agent, receiver, reviewer):
    change(agent, mode="review")
    make_reply_webhook(agent, receiver.url)
    submit(agent)
    approve(reviewer)
    (call,), delivery = receiver.requests, Delivery.objects.get()
    data = {"agent": "shop", "conversation": "c-1", "text": GOOD, "author": "agent", "purpose": "reply"}
    assert verified(call) == {
        "type": "reply.ready",
        "timestamp": delivery.created_at.isoformat(),
        "data": {"id": str(delivery.uid), **data},
    }
    assert call.headers["webhook-id"] == str(delivery.uid)
    assert api_client(agent).get("/api/v1/outbox/").json()["results"] == []


def test_a_reply_that_went_back_with_its_turn_is_not_posted(agent, receiver):
    make_reply_webhook(agent, receiver.url)
    submit(agent)
    send("橡木书桌有货。")
    jobs_run_due()
    assert [verified(call)["data"]["text"] for call in receiver.requests] == ["橡木书桌有货。"]


@pytest.mark.parametrize("still_signs", [True, False])
def test_the_old_secret_signs_beside_the_new_for_a_while(agent, receiver, monkeypatch, still_signs):
    if not still_signs:
        monkeypatch.setattr(webhooks, "OLD_SECRET_SIGNS_FOR", timedelta(0))
    make_reply_webhook(agent, receiver.url)
    channel = make_reply_webhook(agent, receiver.url, secret="", rotate=True)
    webhooks.webhook_test(channel)
    (call,) = receiver.requests
    assert verified(call, channel.secrets()["secret"])["type"] == "test"
    if still_signs:
        assert verified(call)
    else:
        with pytest.raises(WebhookVerificationError):
            verified(call)


def test_a_410_switches_a_destination_off(agent, receiver):
    make_destination(agent, "webhook", url=receiver.url)
    receiver.fail("", Raw(b"", 410))
    for conversation in ("c-1", "c-2"):
        submit(agent, conversation=conversation, requires_human=True)
    later(2)
    assert (len(receiver.requests), Destination.objects.get().enabled) == (1, False)


def test_a_410_leaves_later_replies_in_the_outbox(agent, receiver):
    make_reply_webhook(agent, receiver.url)
    receiver.fail("", Raw(b"", 410))
    submit(agent)
    send("First"), send("Second")
    later(2)
    assert (len(receiver.requests), Channel.objects.get().detail) == (1, "HTTP 410")
    assert [one["text"] for one in api_client(agent).get("/api/v1/outbox/").json()["results"]] == ["Second"]


def test_a_private_address_is_refused_unless_listed(agent, receiver, settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    make_destination(agent, "webhook", url=receiver.url)
    submit(agent, requires_human=True)
    jobs_run_due()
    assert (receiver.requests, Notice.objects.get().status) == ([], "failed")
    assert "REPLYQA_ALLOWED_PRIVATE_HOSTS" in Notice.objects.get().why


@pytest.fixture
def events(agent, receiver):
    """Gives the events that came since it was last called."""
    make_destination(agent, "webhook", url=f"{receiver.url}/events", secret=SIGNING_SECRET)

    def events():
        jobs_run_due()
        calls, receiver.requests = receiver.calls("events"), []
        return [(event["type"], event["data"]) for event in map(verified, calls)]

    return events


def test_a_held_reply_is_announced_and_then_once_overdue(agent, events):
    change(agent, mode="review")
    submit(agent)
    draft = waiting_draft()
    data = {
        "agent": "shop",
        "conversation": "c-1",
        "draft_id": str(draft.uid),
        "hold_reason": "review_mode",
        "priority": "routine",
        "due_at": draft.due_at.isoformat(),
        "url": "https://qa.example.com" + reverse("desk_draft", args=[draft.pk]),
    }
    assert events() == [("turn.held", data)]
    Draft.objects.update(due_at=(past := timezone.now()))
    for expected in ([("review.overdue", data | {"due_at": past.isoformat()})], []):
        job_enqueue("review.announce_overdue", 0)
        assert events() == expected


def test_a_crisis_is_announced(agent, events):
    submit(agent, "I can't go on", judged=CRISIS)
    ((kind, data),) = events()
    assert (kind, data["alert_id"], data["priority"]) == ("alert.crisis", Alert.objects.get().pk, "crisis")


def test_a_failed_delivery_is_announced(agent, receiver, events):
    make_reply_webhook(agent, f"{receiver.url}/replies")
    receiver.fail("replies", Raw(b"", 400))
    submit(agent)
    delivery = send("Hello")
    ((kind, data),) = events()
    assert (kind, data["delivery_id"], data["detail"]) == ("delivery.failed", str(delivery.uid), "HTTP 400")
