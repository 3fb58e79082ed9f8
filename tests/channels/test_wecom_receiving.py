import logging
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from replyqa.channels.models import Attachment, ServiceAccount
from replyqa.conversations.models import Alert, Conversation, Message
from replyqa.core.jobs import job_enqueue, jobs_run_due
from replyqa.delivery.models import Channel, Notice
from replyqa.review.models import Draft
from tests.channels.steps import change, later, screen, waiting_draft
from tests.support.connecting import make_channel, make_destination
from tests.support.factories import GOOD, QUESTION, api_client
from tests.support.model_server import Disconnect, Raw
from tests.support.pages import soup_of
from tests.support.wecom_server import ENDED, SECRET, errcode


@pytest.fixture(autouse=True)
def channel(agent, wecom):
    return make_channel(agent, "wecom_kf", wecom)


def stored():
    return list(Message.objects.filter(author="customer").order_by("pk").values_list("text", flat=True))


def test_the_callback_is_answered_before_any_work(wecom, model):
    response = wecom.customer_writes(QUESTION)
    assert (response.status_code, response.content) == (200, b"")
    assert wecom.requests == model.requests == []
    jobs_run_due()
    assert wecom.received() == [GOOD]


def test_a_burst_of_three_gets_one_reply(wecom, model):
    for text in ("Hello", "I have a question", QUESTION):
        wecom.customer_writes(text)
    jobs_run_due()
    assert wecom.received() == [GOOD]
    assert len(model.calls("SafetyVerdict")) == 3


def test_repeated_callbacks_and_entries_make_one_turn(wecom):
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    wecom.entries.append(wecom.entries[0])
    wecom.announce()
    jobs_run_due()
    assert (stored(), wecom.received()) == ([QUESTION], [GOOD])


def test_an_empty_page_with_more_to_come_is_not_the_end(wecom):
    wecom.page_sizes = [0, 1, 0, 1]
    wecom.customer_writes("Hello", announce=False)
    wecom.customer_writes(QUESTION)
    jobs_run_due("wecom.sync")
    assert stored() == ["Hello", QUESTION]
    assert [call.body.get("cursor") for call in wecom.calls("sync_msg")] == [None, "c0", "c1", "c1"]


def test_reading_goes_on_from_the_last_stored_page(wecom):
    wecom.page_sizes = [1]
    wecom.fail("sync_msg", None, Disconnect())
    wecom.customer_writes("Hello", announce=False)
    wecom.customer_writes(QUESTION)
    jobs_run_due("wecom.sync")
    assert (stored(), ServiceAccount.objects.get().cursor) == (["Hello"], "c1")
    later()
    assert (stored(), ServiceAccount.objects.get().cursor) == (["Hello", QUESTION], "c2")


def test_a_page_that_cannot_be_stored_keeps_its_cursor(wecom, monkeypatch):
    wecom.customer_writes(QUESTION)
    with monkeypatch.context() as patch:
        patch.setattr("replyqa.channels.inbound.turn_submit", lambda incoming: 1 / 0)
        jobs_run_due()
    assert (stored(), ServiceAccount.objects.get().cursor) == ([], "")
    later()
    assert wecom.received() == [GOOD]


def test_the_backlog_is_not_answered(wecom):
    wecom.customer_writes("From yesterday", user="wmBob", ago=86400, announce=False)
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    assert (stored(), wecom.received("wmBob")) == ([QUESTION], [])


def test_a_malformed_entry_holds_up_nobody(wecom):
    wecom.customer_writes(user="wmBob", announce=False, location=None)
    del wecom.entries[0]["external_userid"]
    wecom.event("enter_session")
    wecom.customer_writes(f"{QUESTION}\x00")
    jobs_run_due()
    assert wecom.received() == [GOOD]


@pytest.mark.parametrize("code", [42001, 40014], ids=["expired", "revoked"])
def test_the_access_token_is_kept_until_it_is_refused(wecom, code):
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    assert len(wecom.calls("gettoken")) == 1
    wecom.access_tokens = dict.fromkeys(wecom.access_tokens, code)
    wecom.customer_writes(QUESTION, user="wmBob")
    jobs_run_due()
    assert (wecom.received("wmBob"), len(wecom.calls("gettoken"))) == ([GOOD], 2)


def test_a_stale_callback_token_is_done_without(wecom):
    wecom.customer_writes(QUESTION)
    wecom.sync_tokens.clear()
    jobs_run_due()
    assert wecom.received() == [GOOD]


def test_a_message_whose_callback_was_lost_is_caught_up(wecom):
    wecom.announce()
    jobs_run_due()
    wecom.customer_writes(QUESTION, announce=False)
    job_enqueue("wecom.catch_up", 0)
    jobs_run_due()
    assert wecom.received() == [GOOD]


def test_a_refused_secret_is_tried_once_and_told_once(agent, wecom, channel, receiver, administrator):
    make_destination(agent, "webhook", url=f"{receiver.url}/events")
    wecom.secret = "changed"
    for _ in range(2):
        wecom.customer_writes(QUESTION)
        jobs_run_due()
    assert len(wecom.calls("gettoken")) == 1
    assert [call.body["type"] for call in receiver.requests] == ["channel.failed"]
    assert "WeCom refused the application's secret. (WeCom 40001)" in screen(administrator, "channel_edit", channel)


@pytest.mark.parametrize("met_by", ["reading", "callback"])
def test_secrets_under_another_key_show_on_the_channel(wecom, settings, met_by):
    wecom.customer_writes(QUESTION)
    key, settings.SECRET_KEY = settings.SECRET_KEY, "another key"
    if met_by == "reading":
        jobs_run_due()
    else:
        assert wecom.announce().status_code == 500
    assert "Enter it again" in Channel.objects.get().why
    settings.SECRET_KEY = key
    wecom.announce()
    assert Channel.objects.get().why == ""


def test_tokens_reach_no_log_and_no_record(wecom, channel, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, "replyqa")
    wecom.fail("sync_msg", Disconnect(), Raw(b"", 502), errcode(-1))
    wecom.customer_writes(QUESTION)
    later(4)
    wecom.trusts_caller = False  # The stand-in's refusal quotes the request.
    wecom.announce()
    jobs_run_due()
    channel.refresh_from_db()
    assert channel.detail == "WeCom 60020, 203.0.113.9"
    kept = caplog.text + str([*Channel.objects.values(), *ServiceAccount.objects.values(), *Notice.objects.values()])
    assert "Turn ended" in kept
    assert [secret for secret in (SECRET, QUESTION, *wecom.access_tokens) if secret in kept] == []


def test_staffs_own_message_is_stored_and_retires_the_draft(agent, wecom):
    change(agent, mode="review")
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    wecom.staff_write("It is $329.")
    jobs_run_due()
    draft = Draft.objects.get()
    assert (draft.status, draft.decided_by) == (Draft.Status.RETIRED, "lin")
    assert Message.objects.get(author="person").text == "It is $329."
    assert wecom.received() == []


@pytest.mark.parametrize("announced", [True, False], ids=["ended by staff", "timed out"])
def test_the_agent_is_silent_while_staff_have_the_chat(wecom, model, announced):
    wecom.staff_write("Lin here.")
    wecom.customer_writes("Hello Lin")
    jobs_run_due()
    assert (len(model.calls("SafetyVerdict")), model.calls("ReplyDraft")) == (1, [])
    if announced:
        wecom.staff_end()
    wecom.chats["wmAnn"].state = ENDED
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    assert wecom.received() == [GOOD]
    assert not Alert.objects.filter(status="open")


@pytest.mark.parametrize(
    ("kind", "content_type", "selector", "served_as"),
    [
        ("image", "image/png", "img", "image/png"),
        ("voice", "audio/mpeg", "audio", "audio/mpeg"),
        ("voice", "audio/amr", "a", "application/octet-stream"),
        ("file", "image/svg+xml", "a", "application/octet-stream"),
    ],
)
def test_media_waits_for_a_reviewer_who_can_open_it(wecom, model, reviewer, kind, content_type, selector, served_as):
    wecom.media["f1"] = (content_type, b"the bytes")
    wecom.customer_writes(**{kind: {"media_id": "f1"}})
    jobs_run_due()
    page = soup_of(reviewer.get(reverse("desk_alert", args=[Alert.objects.get(kind="unreadable").pk])))
    element = page.select_one(f".channel-attachment {selector}")
    response = reviewer.get(element.get("src") or element["href"])
    assert (response.content, response["Content-Type"]) == (b"the bytes", served_as)
    assert model.calls("ReplyDraft") == wecom.received() == []


def test_media_that_is_gone_says_so(wecom, reviewer):
    wecom.customer_writes(image={"media_id": "expired"})
    jobs_run_due()
    assert "It could not be fetched" in screen(reviewer, "desk_conversation", Conversation.objects.get())
    assert Attachment.objects.get().detail == "WeCom 40007"


def test_a_switched_off_channel_hears_nothing(wecom):
    Channel.objects.update(enabled=False)
    assert wecom.customer_writes(QUESTION).status_code == 404


def test_the_window_runs_from_when_the_customer_wrote(agent, wecom, reviewer):
    Channel.objects.update(enabled_at=timezone.now() - timedelta(days=3))
    wecom.customer_writes(QUESTION, ago=49 * 3600)
    jobs_run_due()
    assert "later than 48 hours" in screen(reviewer, "desk_draft", waiting_draft())
    assert wecom.calls("send_msg") == []


def test_a_bot_cannot_speak_in_a_channels_conversation(agent, wecom):
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    body = {"conversation": Conversation.objects.get().external_id, "message": "Hello"}
    response = api_client(agent).post("/api/v1/turns/", body)
    assert (response.status_code, response.json()["error"]["code"]) == (400, "reserved_id")
