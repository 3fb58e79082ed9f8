import logging

import pytest
from django.core import serializers

from audit.models import Event
from replyqa.agents.models import Provider
from replyqa.configuration.files import settings_dump
from tests.support.factories import api_client, drafted, make_agent
from tests.support.model_server import ModelServer, Status, ToolCall

pytestmark = pytest.mark.django_db
PROVIDER, KEY, HELLO = "/api/v1/contacts/u-7/provider/", "sk-own-9f8e7d6c", "Hello there."


@pytest.fixture
def own(model, settings):
    """The contact's own provider. `model` is the operator's."""
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    with ModelServer() as server:
        for one in (server, model):
            one.answer("ReplyDraft", drafted(HELLO))
        yield server


@pytest.fixture
def app(own):
    client = api_client(make_agent("app", preset="companion"), "app")
    client.put("/api/v1/agents/mia/", {"name": "Mia"})
    assert client.put(PROVIDER, document(own)).status_code == 204
    return client


def document(server, **changes):
    return {"base_url": server.base_url, "api_key": f" {KEY}\n", "model": "mine"} | changes


def talk(client, agent="mia", contact="u-7"):
    body = {"agent": agent, "conversation": f"with-{contact}", "contact": contact, "message": "Hi"}
    return client.post("/api/v1/turns/", body).json()


def test_it_serves_that_contact_with_all_the_apps_agents(model, own, app):
    app.put("/api/v1/agents/leo/", {"name": "Made afterwards"})
    assert [talk(app, agent)["reply"] for agent in ("mia", "leo", "app")] == [HELLO] * 3
    assert {request.headers["Authorization"] for request in own.requests} == {f"Bearer {KEY}"}
    assert (len(own.requests), model.requests) == (6, [])


def test_it_serves_no_other_contact_and_no_other_app(model, own, app):
    other = api_client(make_agent("other", preset="companion"), "app")
    other.put("/api/v1/agents/leo/", {"name": "Leo"})
    talk(app, contact="u-8")
    talk(other, "leo")
    other.delete(PROVIDER)
    assert (own.requests, len(model.requests), Provider.objects.count()) == ([], 4, 1)


def test_it_is_write_only(own, app, caplog):
    caplog.set_level(logging.DEBUG)
    own.answer("ReplyDraft", Status(401, f"Bad key {KEY}"))
    seen = [talk(app), app.get(PROVIDER).json(), settings_dump(), caplog.text]
    assert app.get(PROVIDER).status_code == 405
    assert KEY not in str(seen) + serializers.serialize("json", [*Provider.objects.all(), *Event.objects.all()])


def test_a_put_replaces_it_whole_and_a_delete_forgets_it(model, own, app):
    app.put(PROVIDER, document(own, api_key="sk-new", model="newer"))
    talk(app)
    assert (own.requests[0].headers["Authorization"], own.requests[0].body["model"]) == ("Bearer sk-new", "newer")
    assert [app.delete(PROVIDER).status_code, app.delete(PROVIDER).status_code] == [204, 204]
    talk(app)
    assert (Provider.objects.count(), len(own.requests), len(model.calls("SafetyVerdict"))) == (0, 2, 1)


@pytest.mark.parametrize(("fallback", "source", "outcome"), [(False, "failed", "held"), (True, "model", "sent")])
def test_a_dead_key_is_reported_and_falls_back_only_if_the_operator_chose_that(
    model, own, app, fallback, source, outcome
):
    make_agent("app", provider_fallback=fallback)
    for title in ("SafetyVerdict", "ReplyDraft"):
        own.answer(title, Status(401))
    turn = talk(app)
    assert (turn["provider_error"], turn["safety"]["source"], turn["outcome"]) == ("auth", source, outcome)
    assert bool(model.requests) == fallback


def test_a_private_address_is_refused_when_it_is_set_and_when_it_is_used(own, app, settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    assert app.put(PROVIDER, document(own)).json()["error"]["code"] == "private_address"
    assert (talk(app)["provider_error"], own.requests) == ("blocked", [])


def test_a_contacts_own_model_gets_none_of_the_operators_tools(own, app):
    make_agent("app", handoff=True, tools=[{"name": "stock", "description": "Stock.", "url": own.base_url}])
    own.answer("chat", ToolCall("stock"), ToolCall("ReplyDraft", drafted(HELLO)))
    assert talk(app, "app")["reply"] == HELLO
    assert [tool["function"]["name"] for tool in own.calls("chat")[0]["tools"]] == ["handoff", "ReplyDraft"]
    assert "There is no such tool." in own.prompts("chat")[1]


@pytest.mark.parametrize(
    "fault",
    [
        {"base_url": "models.example/v1"},
        {"base_url": "https://me:pw@models.example/v1"},
        {"api_key": "sk-密钥"},
        {"api_key": None},
        {"model": ""},
        {"wire_api": "grpc"},
        {"timeout": 600},
        {"extra_body": []},
        {"backup": "main"},
        {"is_contacts_own": False},
    ],
    ids=str,
)
def test_bad_input_names_its_field_and_leaves_the_provider_as_it_was(own, app, fault):
    before = list(Provider.objects.values())
    answer = app.put(PROVIDER, document(own, **fault))
    assert (answer.status_code, answer.json()["error"]["field"]) == (400, *fault)
    assert list(Provider.objects.values()) == before
