"""Attempts, retries and order, on the channel that posts replies to a webhook."""

import time

import pytest
from django.urls import reverse
from django.utils.http import http_date

from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.attempts import BACKOFF_SECONDS, attempt_begin, seconds_to_wait
from replyqa.delivery.models import Delivery
from tests.channels.steps import CRISIS, decide, later, outcomes, screen, send
from tests.support.connecting import make_channel, make_reply_webhook
from tests.support.factories import GOOD, QUESTION, submit
from tests.support.model_server import Raw, verdict
from tests.support.pages import text_of
from tests.support.stand_in import AnswerLost


@pytest.fixture
def hook(agent, receiver):
    make_reply_webhook(agent, f"{receiver.url}/replies?key=a-token-in-the-url")
    submit(agent, draft=GOOD)
    return receiver


def texts(hook):
    return [call.body["data"]["text"] for call in hook.requests]


def wait_of(delivery):
    delivery.refresh_from_db()
    return seconds_to_wait(delivery)


def test_every_attempt_is_recorded_and_has_the_same_key_and_body(hook, caplog):
    hook.fail("replies", Raw(b"", 503), AnswerLost())
    delivery = send("Hello")
    later(3)
    assert outcomes(delivery) == ["failed", "unknown", "accepted"]
    assert len({(call.headers["webhook-id"], call.content) for call in hook.requests}) == 1
    assert "a-token-in-the-url" not in caplog.text + str(list(delivery.attempts.values()))


def test_retries_back_off_and_end_with_a_person(hook, reviewer):
    hook.fail("replies", *[Raw(b"", 500)] * 9)
    delivery = send("Hello")
    for seconds in BACKOFF_SECONDS:
        later()
        delivery.refresh_from_db()
        pause = (delivery.retry_at - delivery.attempts.last().finished_at).total_seconds()
        assert 0.8 * seconds <= pause < seconds + 5
    later(2)
    assert len(hook.requests) == 9
    listed = text_of(reviewer.get(reverse("admin:delivery_delivery_changelist"), {"stuck": "1"}))
    assert "The service is busy or failing. (HTTP 500)" in listed
    assert "Retry" in screen(reviewer, "admin:delivery_delivery_change", delivery)
    decide(reviewer, delivery, "retry")
    assert (delivery.status, delivery.message.withdrawn) == ("delivered", False)
    assert {call.headers["webhook-id"] for call in hook.requests} == {str(delivery.uid)}


@pytest.mark.parametrize(("header", "seconds"), [("600", 600), ("a date", 600), ("9" * 30, 86400), ("soon", 0)])
def test_retry_after_is_honoured(hook, header, seconds):
    hook.fail("replies", Raw(b"", 429, {"Retry-After": http_date(time.time() + 600) if header == "a date" else header}))
    delivery = send("Hello")
    jobs_run_due()
    assert wait_of(delivery) == pytest.approx(seconds, abs=60)


def test_later_replies_wait_for_an_earlier_one_and_other_conversations_do_not(agent, hook):
    hook.fail("replies", Raw(b"", 429, {"Retry-After": "600"}))
    first = send("First")
    jobs_run_due()
    send("Second", first.conversation)
    send("Elsewhere", submit(agent, conversation="c-2", draft=GOOD).conversation)
    jobs_run_due()
    assert texts(hook) == ["First", "Elsewhere"]
    later()
    assert texts(hook)[2:] == ["First", "Second"]


def test_a_crisis_reply_does_not_wait_and_withdraws_the_reply_that_did(agent, hook, model):
    hook.fail("replies", Raw(b"", 429, {"Retry-After": "600"}))
    submit(agent, wait=False)
    jobs_run_due()
    model.answer("SafetyVerdict", verdict(**CRISIS))
    submit(agent, "I can't go on", wait=False)
    jobs_run_due()
    assert [call.body["data"]["purpose"] for call in hook.requests] == ["reply", "crisis"]
    later()
    assert len(hook.requests) == 2


@pytest.mark.parametrize("status", [302, 401, 404])
def test_a_refusal_is_final_and_holds_up_nothing(hook, status):
    hook.fail("replies", Raw(b"", status, {"Location": f"{hook.url}/elsewhere"}))
    first, _second = send("First"), send("Second")
    later(2)
    first.refresh_from_db()
    assert (texts(hook), first.status, first.detail) == (["First", "Second"], "failed", f"HTTP {status}")


def test_two_clicks_on_retry_send_once(hook, reviewer):
    hook.fail("replies", Raw(b"", 400), Raw(b"", 400))
    delivery = send("Hello")
    jobs_run_due()
    decide(reviewer, delivery, "retry", round=0)
    assert "changed after you opened it" in decide(reviewer, delivery, "retry", round=0)
    assert len(hook.requests) == 2


def test_a_dead_workers_attempt_is_repeated_where_there_is_a_key(hook):
    attempt_begin(delivery := send("Hello"))
    later(2)
    assert outcomes(delivery) == ["unknown", "accepted"]


def test_a_dead_workers_attempt_goes_to_a_person_where_there_is_none(agent, chatwoot):
    make_channel(agent, "chatwoot", chatwoot)
    chatwoot.customer_writes(QUESTION)
    jobs_run_due("turn.analyse", "turn.answer")
    attempt_begin(Delivery.objects.get())
    later(2)
    assert (Delivery.objects.get().status, chatwoot.requests) == ("unknown", [])
