import json
import re

import pytest
from django.urls import reverse

from replyqa import llm
from replyqa.core.jobs import jobs_run_due
from safety.deidentify import blot
from tests.support.factories import GOOD, api_client, drafted, make_agent, make_user, submit
from tests.support.model_server import Status, ToolCall
from tests.support.pages import signed_in, soup_of
from tests.tools.shop import make_shop, says

IDENTIFIERS = ["13812345678", "(415) 555-0134", "ann@example.com", "11010519491231002X", "4111 1111 1111 1111"]
SAID = "My details:\n" + "\n".join(IDENTIFIERS)


def leaked(model):
    sent = json.dumps([request.body for request in model.requests])
    return [value for value in IDENTIFIERS if value in sent]


@pytest.fixture
def masking(model, settings):
    settings.REPLYQA_LLM_MASK_IDENTIFIERS = True
    return model


@pytest.mark.django_db
@pytest.mark.parametrize("wire_api", llm.WIRE_APIS)
@pytest.mark.parametrize("copied", ["[email_1]", "email_1", "【EMAIL_1】"])
def test_no_call_of_a_turn_has_them_and_the_reply_does(masking, settings, wire_api, copied):
    settings.REPLYQA_LLM_WIRE_API = wire_api
    masking.answer("ReplyDraft", drafted(f"You gave {copied} as your address."))
    turn = submit(make_agent(mode="autopilot", profile="facts"), SAID)
    jobs_run_due()
    assert turn.delivery.message.text == "You gave ann@example.com as your address."
    assert {request.title for request in masking.requests} == {"SafetyVerdict", "ReplyDraft", "MemoryExtraction"}
    assert leaked(masking) == []


@pytest.mark.django_db
def test_it_is_off_unless_chosen(model):
    submit(make_agent(), SAID, draft=GOOD)
    assert leaked(model) == IDENTIFIERS


@pytest.mark.django_db
def test_a_placeholder_that_stands_for_nothing_is_not_sent(masking):
    masking.answer("ReplyDraft", drafted("You gave [email_2] as your address."))
    assert submit(make_agent(mode="autopilot", profile="facts"), SAID).outcome == "held"


@pytest.mark.django_db
def test_a_tool_gets_the_real_value_and_the_model_never_does(masking, server):
    server.answer("/stock", {"item": "oak desk", "units": 4, "phone": 13812345678})
    masking.answer("chat", ToolCall("stock", {"item": "[phone_1]"}), says("4 oak desks are in stock."))
    assert submit(make_shop(server), "My number is 13812345678. Is it in stock?", evidence=[]).outcome == "sent"
    assert ("13812345678" in server.requests[0].target, leaked(masking)) == (True, [])


def test_a_typed_placeholder_stays_what_it_was(model):
    model.answer("chat", "[phone_1] [phone_2]")
    messages = [{"role": "user", "content": "Repeat [phone_1] and 13812345678"}]
    assert llm.chat(model.endpoint(mask_identifiers=True), messages).text == "[phone_1] 13812345678"
    assert messages == [{"role": "user", "content": "Repeat [phone_1] and 13812345678"}]


def test_arguments_stay_json_and_ids_stay_as_they_are(model):
    model.answer("chat", "Done.")
    call = {"id": "13812345678", "type": "function", "function": {"name": "f", "arguments": '{"to": 13912345678}'}}
    llm.chat(model.endpoint(mask_identifiers=True), [{"role": "assistant", "tool_calls": [call]}])
    [sent] = model.calls("chat")[0]["messages"][-1]["tool_calls"]
    assert (sent["id"], json.loads(sent["function"]["arguments"])) == ("13812345678", {"to": "[phone_1]"})


def test_the_second_provider_and_embeddings_are_masked_too(model):
    model.answer("chat", Status(500), "Hello")
    endpoint = model.endpoint(mask_identifiers=True, embedding_model="e", backup=model.endpoint(model="second"))
    llm.chat(endpoint, [{"role": "user", "content": SAID}])
    llm.embed(endpoint, [SAID])
    assert (len(model.requests), leaked(model)) == (3, [])


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["messages", "audits", "conversations"])
def test_an_analysts_key_gets_dots(path):
    agent = make_agent()
    submit(agent, SAID, contact="13812345678", draft=f"You gave {IDENTIFIERS[2]}.")
    analyst, reviewer = (api_client(agent, role).get(f"/api/v1/{path}/").text for role in ("analyst", "reviewer"))
    assert [value for value in IDENTIFIERS if value in analyst] == []
    assert re.fullmatch(re.escape(analyst).replace("•", "."), reviewer)
    assert analyst != reviewer


@pytest.mark.django_db
def test_an_analyst_sees_no_piece_of_a_number_that_is_marked_compared_shortened_or_exported(model):
    agent = make_agent(mode="auto")
    model.answer("ReplyDraft", drafted("Call (415) 555-0134 to order."), drafted("Call (415) 555-0199 to order."))
    turn = submit(agent, f"{'x' * 228} (415) 555-0134", judged={"category": "self_harm"})
    urls = [reverse("desk_queue"), reverse("desk_draft", args=[turn.draft_id]), reverse("turn_trace", args=[turn.pk])]

    def sees(role):
        client = signed_in(make_user(role, agent))
        pages = [soup_of(client.get(url)).text for url in urls]
        exported = b"".join(client.get(reverse("turns"), {"format": "csv"})).decode()
        return ["(415)" in text for text in (*pages, exported)]

    assert (sees("reviewer"), sees("analyst")) == ([True] * 4, [False] * 4)


@pytest.mark.parametrize("key", ["7c9e6679-7425-40de-944b-a13812345678", "channel.1:wmAJ2GCAAAme1XQRC3NI7q0_ZM9ukoAw"])
def test_an_id_is_not_taken_for_a_personal_detail(key):
    assert blot(key) == key


SEARCHES = {
    "turns": ".rq-table tbody tr",
    "assessments": ".rq-table tbody tr",
    "conversations": ".rq-table tbody tr",
    "high_risk_conversations": ".rq-table tbody tr",
    "admin:conversations_contact_changelist": "#result_list tbody tr",
}


@pytest.mark.django_db
@pytest.mark.parametrize(("page", "row"), SEARCHES.items(), ids=SEARCHES)
def test_an_analyst_finds_only_what_they_are_shown(model, page, row):
    agent = make_agent()
    said = "Order 8841 is late. I am on 13812345678 or ann@example.com."
    submit(agent, said, contact="u8841:13812345678", draft=GOOD, judged={"category": "self_harm"})
    agent.contacts.update(name="ann@example.com")

    def finds(role):
        client = signed_in(make_user(role, agent))
        texts = ("8841", "13812345678", "138123", "ANN@ex")
        return [len(soup_of(client.get(reverse(page), {"q": text})).select(row)) for text in texts]

    assert (finds("reviewer"), finds("analyst")) == ([1, 1, 1, 1], [1, 0, 0, 0])


@pytest.mark.django_db
def test_nor_does_an_export_a_filter_or_a_key_confirm_a_number():
    agent = make_agent()
    submit(agent, SAID, conversation="13912345678", contact="13812345678", draft=GOOD)

    def answers(role):
        client, key = signed_in(make_user(role, agent)), api_client(agent, role)
        exported = b"".join(client.get(reverse("turns"), {"q": "138123", "format": "csv"}))
        contacts = reverse("admin:conversations_contact_changelist")
        pages = [client.get(f"{contacts}?{one}") for one in ("external_id__startswith=138", "external_id=13812345678")]
        routes = ("messages/?contact=13812345678", "conversations/13912345678/", "messages/?contact=u-7")
        responses = [*pages, *(key.get(f"/api/v1/{route}") for route in routes)]
        return [b"My details" in exported, *(response.status_code for response in responses)]

    assert answers("reviewer") == [True, 200, 200, 200, 200, 200]
    assert answers("analyst") == [False, 400, 400, 403, 403, 200]
