from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from audit.events import SYSTEM
from replyqa.conversations.models import Conversation, Message
from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.errors import BoundaryRefused
from replyqa.delivery.models import Channel, Delivery, Route
from replyqa.review.takeover import conversation_take_over
from tests.channels.steps import CRISIS, approve, change, decide, later, outcomes, screen, send, waiting_draft
from tests.support.connecting import make_channel
from tests.support.factories import GOOD, QUESTION
from tests.support.model_server import Raw, verdict
from tests.support.stand_in import AnswerLost
from tests.support.wecom_server import NEW, QUEUED, REPEATED_MSGID, WITH_STAFF, errcode


@pytest.fixture
def ask(agent, wecom):
    def ask(mode="autopilot", **options):
        change(agent, mode=mode)
        make_channel(agent, "wecom_kf", wecom, **options)
        wecom.customer_writes(QUESTION)
        jobs_run_due()

    return ask


def transfer(client):
    client.post(reverse("conversation_transfer", args=[Conversation.objects.get().pk]))
    jobs_run_due()


def test_the_reviewer_sees_the_limits_and_approves(ask, wecom, reviewer):
    ask("review")
    shown = screen(reviewer, "desk_draft", waiting_draft())
    for limit in ("5 of 5 messages left", "The 48-hour window closes", f"{len(GOOD)} of 2048 bytes"):
        assert limit in shown
    assert wecom.received() == []
    approve(reviewer)
    assert wecom.received() == [GOOD]


def test_the_length_is_counted_in_bytes(ask, wecom, reviewer):
    ask("review")
    assert "This text has 2049" in approve(reviewer, "好" * 683)
    approve(reviewer, "好" * 682 + "ok")
    assert wecom.received() == ["好" * 682 + "ok"]


def test_the_sixth_message_waits_for_the_customer(ask, wecom, reviewer):
    ask("review")
    for number in range(5):
        send(f"Message {number}")
    with pytest.raises(BoundaryRefused, match="five messages"):
        send("One too many")
    jobs_run_due()
    assert "0 of 5 messages left" in screen(reviewer, "desk_conversation", Conversation.objects.get())
    wecom.customer_writes("And?")
    jobs_run_due()
    send("Message 5")
    jobs_run_due()
    assert wecom.received() == [f"Message {number}" for number in range(6)]


def test_a_draft_cannot_be_approved_after_48_hours(ask, wecom, reviewer):
    ask("review")
    Route.objects.update(customer_wrote_at=timezone.now() - timedelta(hours=48))
    assert "later than 48 hours" in approve(reviewer)
    assert waiting_draft()
    assert wecom.calls("send_msg") == []


@pytest.mark.parametrize(
    ("fact", "code"),
    [({"allowance": 0}, 95001), ({"wrote_at": 0}, 95002), ({"state": 4}, 95013), ({"state": WITH_STAFF}, 95018)],
)
def test_a_limit_that_only_wecom_knows_of_is_final(ask, wecom, reviewer, fact, code):
    ask("review")
    vars(wecom.chats["wmAnn"]).update(fact)
    approve(reviewer)
    delivery = Delivery.objects.get()
    assert (delivery.status, delivery.detail, outcomes(delivery)) == ("failed", f"WeCom {code}", ["failed"])


def test_a_busy_wecom_gets_the_same_msgid_three_more_times(ask, wecom):
    wecom.fail("send_msg", *[errcode(-1)] * 9)
    ask()
    later(5)
    msgids = [call.body["msgid"] for call in wecom.calls("send_msg")]
    assert (len(msgids), len(set(msgids)), Delivery.objects.get().status) == (4, 1, "failed")


@pytest.mark.parametrize(("known", "status"), [("", "unknown"), (REPEATED_MSGID, "delivered")])
def test_a_lost_answer_never_sends_twice(ask, wecom, known, status):
    wecom.fail("send_msg", AnswerLost())
    ask(repeat_errcode=known)
    later(2)
    assert (wecom.received(), Delivery.objects.get().status) == ([GOOD], status)


def test_a_late_failure_undoes_the_delivery_and_can_be_retried(ask, wecom, reviewer):
    ask()
    wecom.event("msg_send_fail", fail_msgid=wecom.msgids[0], fail_type=10)
    wecom.event("msg_send_fail", fail_msgid="somebody-elses", fail_type=99)
    jobs_run_due()
    delivery = Delivery.objects.get()
    assert (delivery.status, delivery.message.withdrawn) == ("failed", True)
    assert "The customer refuses messages" in screen(reviewer, "desk_conversation", delivery.conversation)
    decide(reviewer, delivery, "retry")
    wecom.event("msg_send_fail", fail_msgid=wecom.msgids[0], fail_type=10)
    jobs_run_due()
    delivery.refresh_from_db()
    assert (delivery.status, outcomes(delivery)) == ("delivered", ["accepted", "failed", "accepted"])


def test_holding_taking_over_and_a_crisis_never_transfer(agent, ask, wecom, model):
    change(agent, send_holding_text=True)
    ask("review")
    conversation_take_over(conversation_id=Conversation.objects.get().pk, actor=SYSTEM)
    model.answer("SafetyVerdict", verdict(**CRISIS))
    wecom.customer_writes("I can't go on")
    jobs_run_due()
    assert [one.purpose for one in Delivery.objects.filter(status="delivered").order_by("pk")] == ["holding", "crisis"]
    assert (wecom.calls("trans"), wecom.chats["wmAnn"].state) == ([], NEW)


@pytest.mark.parametrize(("servicer", "state"), [("", QUEUED), ("lin", WITH_STAFF)])
def test_a_transfer_is_warned_of_and_closes_the_chat(ask, wecom, reviewer, servicer, state):
    ask("review", servicer=servicer)
    assert "After a transfer, nothing can be sent" in screen(reviewer, "desk_draft", waiting_draft())
    transfer(reviewer)
    assert wecom.chats["wmAnn"].state == state
    assert "transferred to staff in WeCom" in approve(reviewer)
    assert wecom.calls("send_msg") == []


def test_a_transfer_waits_for_the_replies_on_their_way(ask, wecom, reviewer):
    wecom.fail("send_msg", Raw(b"", 503))
    ask()
    transfer(reviewer)
    assert wecom.calls("trans") == []
    later(2)
    assert (wecom.received(), wecom.chats["wmAnn"].state) == ([GOOD], QUEUED)


def test_a_failed_transfer_is_shown_and_leaves_the_chat_open(ask, wecom, reviewer):
    ask("review", servicer="nobody")
    transfer(reviewer)
    assert "The transfer failed. That member doesn't serve" in screen(reviewer, "desk_draft", waiting_draft())
    approve(reviewer)
    assert wecom.received() == [GOOD]


def test_shadow_mode_sends_nothing(ask, wecom):
    ask("shadow")
    assert Message.objects.count() == 1
    assert wecom.calls("send_msg") == []


def test_a_waiting_reply_stops_when_its_sender_is_no_longer_allowed(ask, wecom):
    wecom.fail("send_msg", Raw(b"", 503))
    ask()
    Channel.objects.update(allow_list_on=True)
    later()
    assert (wecom.received(), Delivery.objects.get().status) == ([], "failed")


def test_an_application_answers_a_member_once(agent, wecom):
    make_channel(agent, "wecom_app", wecom)
    for _ in range(2):
        wecom.member_writes(f"{QUESTION}\x0b", MsgId=7)
    wecom.member_writes(MsgType="event", Event="enter_agent")
    assert wecom.member_writes(QUESTION, AgentID=999).status_code == 403
    jobs_run_due()
    send("OK")
    send("OK")
    jobs_run_due()
    assert wecom.to_members == {"lin": [GOOD, "OK", "OK"]}


def test_an_applications_lost_answer_is_left_to_a_person(agent, wecom):
    make_channel(agent, "wecom_app", wecom)
    wecom.fail("send", AnswerLost())
    wecom.member_writes(QUESTION)
    later(2)
    assert (wecom.to_members["lin"], Delivery.objects.get().status) == ([GOOD], "unknown")
