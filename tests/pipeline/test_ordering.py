"""Repeats, bursts, callers who leave and workers who die, over real connections and threads."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from django.utils import timezone

from replyqa.conversations.models import Alert, Message
from replyqa.core.jobs import jobs_run_due
from replyqa.core.models import Job
from replyqa.delivery.models import Delivery
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_accept
from replyqa.pipeline.models import Turn
from tests.support.factories import EVIDENCE, GOOD, QUESTION, drafted, make_agent, make_key, submit
from tests.support.model_server import Block, Hang, verdict
from tests.support.serving import api_at, eventually

TURN = {"conversation": "c-1", "message_id": "m-1", "message": QUESTION, "evidence": EVIDENCE}


class Bot:
    def __init__(self, url, pool):
        self.url, self.pool, self.key = url, pool, make_key(make_agent(mode="autopilot"))

    def post(self, **changes):
        """Returns a future of the result."""
        return self.pool.submit(lambda: api_at(self.url, self.key).post("/turns/", json=TURN | changes).json())

    def connect(self):
        body, address = json.dumps(TURN).encode(), urlsplit(self.url)
        head = f"POST /api/v1/turns/ HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {self.key}\r\n"
        connection = socket.create_connection((address.hostname, address.port))
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        return connection


@pytest.fixture
def bot(served, model):
    model.answer("ReplyDraft", drafted())
    with ThreadPoolExecutor(8) as pool:
        yield Bot(served, pool)


def test_repeats_that_arrive_together_make_one_turn(bot, model):
    results = [future.result() for future in [bot.post() for _ in range(6)]]
    assert all(result == results[0] for result in results)
    assert results[0]["outcome"] == "sent"
    assert (Turn.objects.count(), Delivery.objects.count(), len(model.requests)) == (1, 1, 2)


def test_a_burst_gets_one_reply_under_its_strictest_verdict(bot, model):
    release = threading.Event()
    model.answer("SafetyVerdict", Block(release, verdict(safetyLevel="caution", responseGuidance="GENTLY")), verdict())
    first = bot.post(message="Nobody listens to me.", evidence=EVIDENCE)
    model.wait_for("SafetyVerdict")
    second = bot.post(message_id="m-2", evidence=[])
    model.wait_for("SafetyVerdict", 2)
    release.set()

    assert [first.result()["outcome"], second.result()["outcome"]] == ["superseded", "sent"]
    (prompt,) = model.prompts("ReplyDraft")
    assert "GENTLY" in prompt
    assert "Nobody listens to me." in prompt


def test_a_crisis_does_not_wait_behind_a_draft_and_voids_it(bot, model):
    release = threading.Event()
    model.answer("SafetyVerdict", verdict(), verdict(safetyLevel="crisis"))
    model.answer("ReplyDraft", Block(release, drafted()))
    first = bot.post()
    model.wait_for("ReplyDraft")

    assert bot.post(message_id="m-2", message="I can't go on.").result()["outcome"] == "crisis"
    release.set()

    assert (first.result()["outcome"], first.result()["reply"]) == ("superseded", None)
    assert [delivery.purpose for delivery in Delivery.objects.all()] == ["crisis"]


def test_no_reply_goes_out_while_a_later_message_is_unjudged(bot, model):
    drafting, judging = threading.Event(), threading.Event()
    model.answer("SafetyVerdict", verdict(), Block(judging, verdict(safetyLevel="crisis")))
    model.answer("ReplyDraft", Block(drafting, drafted()))
    first = bot.post()
    model.wait_for("ReplyDraft")
    second = bot.post(message_id="m-2", message="I can't go on.")
    model.wait_for("SafetyVerdict", 2)

    drafting.set()
    with pytest.raises(TimeoutError):
        first.result(timeout=0.3)
    judging.set()

    assert [first.result()["reply"], second.result()["outcome"]] == [None, "crisis"]


def test_thanks_in_a_burst_does_not_cancel_the_answer(bot, model):
    release = threading.Event()
    model.answer("ReplyDraft", Block(release, drafted()))
    first = bot.post()
    model.wait_for("ReplyDraft")
    assert bot.post(message_id="m-2", message="Thanks!").result()["outcome"] == "silent"
    release.set()
    assert first.result()["reply"] == GOOD


def test_leaving_cancels_the_draft_and_a_repeat_resumes_it(bot, model):
    model.answer("ReplyDraft", Hang(), drafted())
    with bot.connect():
        model.wait_for("ReplyDraft")

    assert model.client_left.wait(30)
    eventually(Turn.objects.filter(state="paused").exists)
    assert not Delivery.objects.exists()
    assert bot.post().result()["reply"] == GOOD
    assert len(model.calls("SafetyVerdict")) == 1


def test_leaving_never_cancels_the_analysis(bot, model):
    release = threading.Event()
    model.answer("SafetyVerdict", Block(release, verdict(safetyLevel="crisis")))
    with bot.connect():
        model.wait_for("SafetyVerdict")
    assert not model.client_left.wait(0.3)
    release.set()

    eventually(Alert.objects.filter(kind="crisis").exists)
    assert Delivery.objects.values_list("purpose", "status").get() == ("crisis", "pending")


def test_a_turn_cut_off_by_a_crash_is_finished_into_the_outbox(db, model):
    model.answer("ReplyDraft", drafted())
    incoming = Incoming(
        agent=make_agent(mode="auto"), conversation="c", message=QUESTION, request={"evidence": EVIDENCE}
    )
    turn_accept(incoming, caller=Caller())

    jobs_run_due()
    assert not model.requests, "The lease still protects the caller."
    Job.objects.update(lease_until=timezone.now())
    jobs_run_due("turn.analyse", "turn.answer")

    assert Delivery.objects.values_list("message__text", "status").get() == (GOOD, "pending")


def test_a_newer_draft_inherits_the_wait_and_the_need_for_a_person(db):
    agent = make_agent(mode="autopilot")
    older = submit(agent, draft=GOOD, requires_human=True).draft
    assert submit(agent, "Thanks!").outcome == "silent"

    newer = submit(agent, "Sorry, what was the oak desk's price?", draft=GOOD).draft

    older.refresh_from_db()
    assert older.status == "replaced"
    assert (newer.hold_reason, newer.priority, newer.due_at) == ("requires_human", older.priority, older.due_at)
    assert not Message.objects.filter(author="agent").exists()
