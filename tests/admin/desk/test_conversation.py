"""The conversation's and the alert's screens."""

import pytest

from replyqa.admin.pages import desk
from replyqa.admin.panels import Panel
from replyqa.conversations.alerts import alert_close
from replyqa.conversations.models import Alert, Conversation
from replyqa.conversations.services import message_add
from replyqa.delivery.outbox import outbox_acknowledge
from replyqa.memory.selectors import ProfileFact, Recall
from tests.support.desk import crisis, held, sent, url
from tests.support.factories import make_user, submit

pytestmark = pytest.mark.usefixtures("ada")


@pytest.fixture
def conversation(agent):
    return held(agent).conversation


def act(client, conversation, decision, **fields):
    return client.post(url("conversation_decide", conversation), {"decision": decision} | fields, follow=True)


def close(client, alert, note):
    form = {"decision": "close", "raised_by": alert.message_id, "closing_note": note}
    return client.post(url("alert_decide", alert), form)


def test_a_manual_message_goes_once_and_shows_its_sender_and_state(client, conversation):
    for _click in range(2):
        response = act(client, conversation, "send", text="Let me look.", request_key="k")

    assert sent(conversation) == [("person", "Let me look.")]
    assert conversation.drafts.get().status == "retired"
    assert response.context["transcript"].messages[-1].sent_by == "ada"
    assert "Waiting to be delivered" in response.text

    outbox_acknowledge(delivery=conversation.deliveries.get())
    refreshed = client.get(url("conversation", conversation), {"refresh": "active"})
    assert "is-delivered" in refreshed.text
    assert refreshed.context["transcript"].version != response.context["transcript"].version


def test_a_manual_message_waits_until_the_customers_last_one_is_seen(client, conversation):
    seen = conversation.messages.get()
    message_add(conversation=conversation, author="customer", text="One more thing.")

    response = act(client, conversation, "send", text="Goodbye!", last_seen=seen.pk)

    assert "The customer wrote again" in response.text
    assert "Goodbye!</textarea>" in response.text
    assert sent(conversation) == []


def test_a_note_is_shown_in_its_place_and_never_sent(client, conversation):
    response = act(client, conversation, "note", note="Regular customer.", text="Half a sent")
    assert "Half a sent</textarea>" in response.text
    act(client, conversation, "note", note="Second note.")
    message_add(conversation=conversation, author="customer", text="Hello?")

    entries = client.get(url("conversation", conversation)).context["entries"]

    assert [(entry.get("note") or entry["message"]).text for entry in entries[1:]] == [
        "Regular customer.",
        "Second note.",
        "Hello?",
    ]
    assert sent(conversation) == []


def test_taking_over_stops_drafting_until_it_is_handed_back(agent, client, conversation):
    assert "ada has taken this conversation over" in act(client, conversation, "take_over").text
    assert held(agent, message="Are you there?") is None
    assert "The customer wrote during a take-over" in client.get(url("queue")).text

    assert "has taken this conversation over" not in act(client, conversation, "hand_back").text
    assert held(agent) is not None


def test_the_support_period_can_be_ended(agent, client):
    conversation = crisis(agent).conversation
    assert "End the support period" in client.get(url("conversation", conversation)).text

    assert "End the support period" not in act(client, conversation, "end_support").text
    assert not Conversation.objects.get().is_supporting


def test_a_long_conversation_can_be_read_to_its_start(client, conversation):
    for number in range(120):
        message_add(conversation=conversation, author="customer", text=f"Line {number}")
    read, query = set(), {}

    for _page in range(3):
        transcript = client.get(url("conversation", conversation), query).context["transcript"]
        read |= set(transcript.messages)
        query = {"message": transcript.messages[0].pk}

    assert len(read) == 121
    assert not transcript.has_earlier


def test_a_link_to_a_message_shows_that_messages_verdict(agent, client):
    alert = crisis(agent)
    submit(agent, "I'm safe now.", conversation="c-crisis", judged={})
    address = url("conversation", alert.conversation)

    assert client.get(address).context["assessment"].safety_level == "safe"
    assert client.get(address, {"message": alert.message_id}).context["assessment"].safety_level == "crisis"


def test_what_is_remembered_is_shown(client, conversation, monkeypatch):
    remembered = Recall(["No pet names."], [ProfileFact("city", "Leeds", "up in Leeds")], ["Has a cat."], "Moving.")
    monkeypatch.setattr(desk.screen, "recall", lambda message: remembered)

    text = client.get(url("conversation", conversation)).text

    assert all(shown in text for shown in ("No pet names.", "up in Leeds", "Has a cat.", "Moving."))


def test_a_crisis_alert_closes_only_with_a_note(agent, client):
    alert, draft = crisis(agent), held(agent)

    assert close(client, alert, " ").context["refusal"].code == "blank"
    assert close(client, alert, "Called them; a friend is there.").url == url("draft", draft)
    assert "Called them; a friend is there." in client.get(url("alert", alert)).text


def test_an_alert_that_was_raised_again_stays_open_and_keeps_the_note(agent, client):
    alert = crisis(agent)
    crisis(agent, "It is worse now.")

    assert "raised this alert again" in client.get(url("alert", alert), {"raised_by": alert.message_id}).text
    response = close(client, alert, "Seems calm.")

    assert "It is worse now." in response.text
    assert "Seems calm.</textarea>" in response.text
    assert Alert.objects.get().status == "open"


def test_an_alert_that_a_colleague_closed_says_so_and_keeps_the_note(agent, bo, client):
    alert = crisis(agent)
    alert_close(alert=alert, note="Spoke to them.", actor=bo.actor)

    text = close(client, alert, "Mine.").text

    assert "Spoke to them." in text
    assert "Mine.</textarea>" in text


def test_writing_to_the_customer_from_an_alert_leaves_it_open(agent, client):
    alert = crisis(agent)

    response = client.post(url("alert_decide", alert), {"decision": "send", "text": "I'm here.", "closing_note": "Wro"})

    assert (sent(alert.conversation), Alert.objects.get().status) == ([("person", "I'm here.")], "open")
    assert "Wro</textarea>" in response.text


def test_panels_are_drawn_on_their_screens_for_their_roles(agent, client, conversation, monkeypatch, settings):
    engine = settings.TEMPLATES[0]
    loaders = [("django.template.loaders.locmem.Loader", {"panel": "[{{ word }} {{ message.pk }}]"})]
    loaders += ["django.template.loaders.filesystem.Loader", "django.template.loaders.app_directories.Loader"]
    settings.TEMPLATES = [engine | {"APP_DIRS": False, "OPTIONS": engine["OPTIONS"] | {"loaders": loaders}}]

    def panel(word, place, screen="draft", **more):
        return Panel([screen], place, "panel", lambda request, subject: {"word": word} if word else None, **more)

    places = ("buttons", "main", "side", "verdict", "message")
    panels = [panel(place, place) for place in places]
    panels += [panel("", "side"), panel("alerts", "side", "alert"), panel("secret", "side", roles=["administrator"])]
    monkeypatch.setattr(desk, "PANELS", panels, raising=False)

    text = client.get(url("draft", conversation.drafts.get())).text

    assert [word for word in (*places, "", "alerts", "secret") if f"[{word} " in text] == list(places)
    assert f"[message {conversation.messages.get().pk}]" in text


def test_an_analyst_is_offered_no_decision(agent, client):
    alert = crisis(agent)
    client.force_login(make_user("analyst", agent))

    for address in (url("alert", alert), url("conversation", alert.conversation), url("queue")):
        text = client.get(address).text
        assert alert.message.text.replace("'", "&#x27;") in text
        assert 'name="decision"' not in text
        assert url("next") not in text
