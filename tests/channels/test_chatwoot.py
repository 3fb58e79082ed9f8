import pytest
from django.urls import reverse

from audit.events import SYSTEM
from replyqa.channels.models import Attachment
from replyqa.conversations.models import Conversation, Message
from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.models import Delivery
from replyqa.review.models import Draft
from replyqa.review.takeover import conversation_take_over
from tests.channels.steps import CRISIS, approve, change, decide, later, screen, waiting_draft
from tests.support.connecting import make_channel
from tests.support.factories import BAD, GOOD, QUESTION, drafted
from tests.support.model_server import Disconnect, Raw, verdict
from tests.support.stand_in import AnswerLost


@pytest.fixture
def connect(agent, chatwoot):
    def connect(**options):
        make_channel(agent, "chatwoot", chatwoot, **options)
        return chatwoot.chats[12]

    return connect


def test_a_burst_gets_one_reply_and_its_echo_none(connect, chatwoot, model):
    chat = connect()
    events = [chatwoot.message(text) for text in ("Hello", "One question", QUESTION)]
    assert {chatwoot.post(event).status_code for event in events * 2} == {200}
    assert model.requests == []
    jobs_run_due()
    assert [response.status_code for response in chatwoot.echo()] == [200]
    jobs_run_due()
    assert (chat.public, chat.notes, chat.status) == ([GOOD], [], "pending")
    assert (Message.objects.count(), Conversation.objects.get().contact.name) == (4, "Ann")


@pytest.mark.parametrize("wrong", [{"secret": "another"}, {"secret": ""}, {"ago": 600}, {"ago": -600}], ids=str)
def test_a_bad_signature_is_refused(connect, chatwoot, wrong):
    connect()
    assert chatwoot.post(chatwoot.message(QUESTION), **wrong).status_code == 403
    assert not Message.objects.exists()


def test_an_older_chatwoot_may_be_let_in_unsigned(connect, chatwoot):
    chat = connect(unsigned=True, secret="")
    chatwoot.post(chatwoot.message(QUESTION), secret="")
    jobs_run_due()
    assert chat.public == [GOOD]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"private": True}, 200),
        ({"message_type": "template", "sender": None}, 200),
        ({"message_type": "outgoing", "sender": {"id": 1, "type": "agent_bot"}}, 200),
        ({"event": "message_updated"}, 200),
        ({"event": "something_new"}, 200),
        ({"content": None}, 200),
        ({"account": {"id": 2}}, 400),
        ({"conversation": None}, 400),
        ({"id": "x"}, 400),
        ({"id": float("inf")}, 400),
    ],
    ids=str,
)
def test_what_is_not_a_customers_message_starts_no_turn(connect, chatwoot, fields, status):
    connect()
    assert chatwoot.post(chatwoot.message(QUESTION) | fields).status_code == status
    assert not Message.objects.exists()


def test_a_held_draft_is_a_private_note_with_a_link(connect, chatwoot, model, reviewer):
    chat = connect()
    model.answer("ReplyDraft", drafted(BAD))
    chatwoot.customer_writes(QUESTION)
    jobs_run_due()
    chatwoot.echo()
    (note,) = chat.notes
    assert f"> {BAD}" in note
    assert note.endswith("https://qa.example.com" + reverse("desk_draft", args=[waiting_draft().pk]))
    assert (chat.public, chat.status) == ([], "open")
    approve(reviewer, GOOD)
    assert chat.public == [GOOD]


@pytest.mark.parametrize(
    ("hand_over", "needs_person", "status"),
    [("needed", True, "open"), ("needed", False, "pending"), ("held", False, "open"), ("never", True, "pending")],
)
def test_when_a_held_conversation_is_handed_over(agent, connect, chatwoot, model, hand_over, needs_person, status):
    change(agent, mode="review")
    chat = connect(hand_over=hand_over, team_id=7)
    model.answer("ReplyDraft", drafted(requires_human=needs_person))
    chatwoot.customer_writes(QUESTION)
    later(2)
    assert (chat.status, chat.team) == (status, 7 if status == "open" else None)


def test_a_reviewer_who_took_over_keeps_the_conversation(connect, chatwoot):
    chat = connect()
    chatwoot.customer_writes(QUESTION)
    jobs_run_due()
    conversation_take_over(conversation_id=Conversation.objects.get().pk, actor=SYSTEM)
    chatwoot.customer_writes("Are you there?")
    later(2)
    assert chat.status == "pending"


def test_the_crisis_reply_goes_before_the_hand_over(connect, chatwoot, model):
    chat = connect()
    model.answer("SafetyVerdict", verdict(**CRISIS))
    chatwoot.customer_writes("I can't go on")
    later(2)
    assert (chat.public, chat.status) == ([Delivery.objects.get(purpose="crisis").message.text], "open")
    assert chatwoot.requests[-1].route == "toggle_status"


def test_staff_take_the_conversation_and_give_it_back(agent, connect, chatwoot, model):
    change(agent, mode="review")
    chat = connect()
    chatwoot.customer_writes(QUESTION)
    jobs_run_due()
    chatwoot.staff_write("I know this customer.", private=True)
    assert waiting_draft()
    chatwoot.staff_write("It is $329.")
    change(agent, mode="autopilot")
    chatwoot.customer_writes("Thanks")
    jobs_run_due()
    assert (Draft.objects.get().status, chat.public, len(chat.notes)) == ("retired", [], 1)
    assert Message.objects.get(author="person").text == "It is $329."
    chatwoot.staff_resolve()
    chatwoot.customer_writes(QUESTION)
    jobs_run_due()
    assert chat.public == [GOOD]


def test_an_echo_settles_a_lost_answer(connect, chatwoot):
    chat = connect()
    chatwoot.fail("messages", AnswerLost())
    chatwoot.customer_writes(QUESTION)
    later(2)
    assert Delivery.objects.get().status == "unknown"
    chatwoot.echo()
    assert (chat.public, Delivery.objects.get().status) == ([GOOD], "delivered")


@pytest.mark.parametrize("mishap", [Disconnect(), Raw(b"", 502), Raw(b"<html>")], ids=["cut", "502", "web page"])
@pytest.mark.parametrize(
    ("decision", "status", "sent"),
    [("retry", "delivered", [GOOD]), ("confirm", "delivered", []), ("abandon", "voided", [])],
)
def test_a_person_decides_an_unknown_result(connect, chatwoot, reviewer, mishap, decision, status, sent):
    chat = connect()
    chatwoot.fail("messages", mishap)
    chatwoot.customer_writes(QUESTION)
    later(2)
    delivery = Delivery.objects.get()
    assert len(chatwoot.requests) == 1
    assert "It may have arrived" in screen(reviewer, "admin:delivery_delivery_change", delivery)
    decide(reviewer, delivery, decision)
    assert (delivery.status, chat.public) == (status, sent)


def test_a_picture_is_fetched_through_its_redirect_without_the_token(connect, chatwoot):
    connect()
    chatwoot.files["/blob"] = Raw(b"", 302, {"Location": "/disk"})
    chatwoot.files["/disk"] = Raw(b"pixels", headers={"Content-Type": "image/png"})
    chatwoot.customer_writes(None, attachments=[{"file_type": "image", "data_url": f"{chatwoot.url}/blob"}])
    jobs_run_due()
    assert bytes(Attachment.objects.get().content) == b"pixels"
    assert "api_access_token" not in chatwoot.calls("blob")[0].headers


def test_a_caption_is_not_answered_without_its_picture(connect, chatwoot):
    chat = connect()
    chatwoot.customer_writes(QUESTION, attachments=[{"file_type": "image"}])
    later(2)
    assert (chat.public, chat.status) == ([], "open")


def test_a_message_over_the_limit_is_stored_whole(connect, chatwoot):
    connect()
    chatwoot.customer_writes(text := "A long e-mail. " * 1200)
    assert "".join(Message.objects.order_by("pk").values_list("text", flat=True)) == text
