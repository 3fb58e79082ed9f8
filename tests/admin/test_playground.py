import pytest
from django.urls import reverse

from replyqa.agents.models import Agent
from replyqa.conversations.models import Alert, Conversation
from replyqa.delivery.outbox import outbox_waiting
from replyqa.pipeline.models import Turn
from replyqa.review.models import Draft
from tests.support.factories import BAD, GOOD, QUESTION, drafted, make_agent, make_user
from tests.support.model_server import Status, verdict
from tests.support.pages import form_values, save, signed_in, soup_of, text_of

LOOK_UP = '{"item": "oak desk", "price": 329}'


def say(client, url="/admin/playground/", **fields):
    return save(client, url, {"message": QUESTION, "evidence": LOOK_UP} | fields, selector="#say")


def steps(response):
    return [heading.text for heading in soup_of(response).select("#latest .steps .rq-heading")]


def nothing_left_the_playground():
    return not (Draft.objects.exists() or Alert.objects.exists() or outbox_waiting(Agent.objects.all()).exists())


def test_a_chat_shows_each_step_of_the_models_turn(administrator, model):
    make_agent("shop", mode="auto")
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD))
    answer = say(administrator)
    assert steps(answer) == ["Safety analysis", "Plan and evidence", "Draft", "Gate", "Rewrite", "Gate"]
    assert "299" in soup_of(answer).select_one("mark").text
    assert soup_of(answer).select_one(".bubble.reply").text == GOOD
    assert "Would be sent" in text_of(answer)
    assert Conversation.objects.get().kind == "playground"
    assert nothing_left_the_playground()


def test_a_pasted_reply_is_judged_without_a_model(administrator):
    answer = say(administrator, draft=BAD)
    assert "Would be held Did not pass the gate" in text_of(answer)
    assert soup_of(answer).select_one(".bubble.unsent").text.strip() == BAD
    assert nothing_left_the_playground()


def test_the_next_message_joins_the_chat_and_keeps_the_evidence(administrator):
    first = say(administrator, draft=BAD)
    assert form_values(first, "#say")["evidence"] == [LOOK_UP]
    second = say(administrator, first.request["PATH_INFO"], draft=GOOD)
    assert len(soup_of(second).select(".exchange")) == 2
    assert Conversation.objects.count() == 1


def test_a_crisis_shows_its_reply_and_alerts_nobody(administrator, model):
    model.answer("SafetyVerdict", verdict(safetyLevel="crisis", category="self_harm"))
    assert "a person would be alerted" in text_of(say(administrator))
    assert nothing_left_the_playground()


def test_a_failing_provider_is_shown(administrator, model):
    model.answer("SafetyVerdict", Status(401))
    model.answer("ReplyDraft", Status(401))
    answer = say(administrator)
    assert [badge.text for badge in soup_of(answer).select(".steps .rq-badge.bad")] == ["auth", "auth"]


def test_a_shadow_agent_shows_what_would_have_happened(administrator):
    make_agent("shop", mode="shadow")
    assert "Would be held Shadow" in text_of(say(administrator, draft=BAD))


def test_a_second_click_runs_no_second_turn(administrator):
    typed = form_values(administrator.get(reverse("playground")), "#say") | {"message": QUESTION, "draft": GOOD}
    assert len({administrator.post(reverse("playground"), typed).url for _click in range(2)}) == 1
    assert Turn.objects.count() == 1


def test_a_form_brought_back_and_changed_can_be_sent_again(administrator):
    typed = form_values(administrator.get(reverse("playground")), "#say") | {"message": QUESTION, "draft": BAD}
    administrator.post(reverse("playground"), typed)
    administrator.post(reverse("playground"), typed | {"draft": GOOD})
    assert [turn.request["draft"] for turn in Turn.objects.order_by("pk")] == [BAD, GOOD]


EVIDENCE = {
    "prose": ("[Returns] Within 30 days.", [{"kind": "knowledge", "content": "[Returns] Within 30 days."}]),
    "a record": ('{"kind": "desk"}', [{"kind": "tool", "content": {"kind": "desk"}}]),
    "nothing found": ("[]", [{"kind": "tool", "content": []}]),
    "the API's list": ('[{"kind": "action", "action": "refund"}]', [{"kind": "action", "action": "refund"}]),
}


@pytest.mark.parametrize(("typed", "read"), EVIDENCE.values(), ids=EVIDENCE)
def test_evidence_is_read_and_offered_again_as_typed(administrator, typed, read):
    answer = say(administrator, draft=GOOD, evidence=typed)
    assert Turn.objects.get().request["evidence"] == read
    assert form_values(answer, "#say")["evidence"] == [typed]


BAD_INPUT = {
    "broken JSON": ({"evidence": '{"price": 329'}, "not valid JSON"),
    "unknown kind": ({"evidence": '[{"kind": "rumour", "content": "x"}]'}, "evidence[0].kind"),
    "too deep": ({"evidence": "[" * 5000}, "nested too deeply"),
    "too long": ({"message": "长" * 8001}, "at most 8000 characters"),
    "no message": ({"message": " "}, "This field is required"),
}


@pytest.mark.parametrize(("typed", "said"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_is_explained_and_kept(administrator, typed, said):
    answer = say(administrator, draft=GOOD, **typed)
    assert said in text_of(answer)
    assert form_values(answer, "#say")["draft"] == [GOOD]
    assert not Turn.objects.exists()


def test_a_chat_is_its_authors_and_makes_no_visible_contact(administrator, shop):
    chat = say(administrator, draft=GOOD).request["PATH_INFO"]
    assert signed_in(make_user("administrator", shop, name="colleague")).get(chat).status_code == 404
    assert "Nothing here yet" in text_of(administrator.get("/admin/conversations/contact/"))
