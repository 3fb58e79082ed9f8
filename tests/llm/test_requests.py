"""What goes over the wire."""

import os
import subprocess
import sys

import pytest

from replyqa.agents.selectors import default_endpoint
from tests.llm.asking import HELLO, SCHEMA, ask, failure
from tests.support.model_server import Status


def sent(server, schema=SCHEMA, **settings):
    server.answer("Reply", HELLO)
    ask(server.endpoint(**settings), schema)
    return server.requests[-1]


def test_chat_completions_get_the_providers_settings(model):
    request = sent(model, reasoning_effort="low", extra_body={"enable_thinking": False})
    assert request.headers["Authorization"] == "Bearer sk-scripted"
    expected = {"model": "scripted", "temperature": 0, "reasoning_effort": "low", "enable_thinking": False}
    assert request.body.items() >= expected.items()


def test_each_model_gets_its_own_name_for_the_system_message(model):
    firsts = [sent(model, model=name).body["messages"][0] for name in ("o3", "scripted")]
    assert firsts == [{"role": role, "content": "Be brief."} for role in ("developer", "system")]


def test_responses_are_not_stored_by_the_provider(model):
    body = sent(model, wire_api="responses", reasoning_effort="low").body
    assert (body["store"], body["reasoning"]) == (False, {"effort": "low"})


def test_empty_settings_are_left_out(model, wire_api):
    request = sent(model, wire_api=wire_api, temperature=None, api_key="")
    assert request.body.keys().isdisjoint({"temperature", "reasoning", "reasoning_effort"})
    assert "Authorization" not in request.headers


def test_the_extra_body_cannot_stream_or_change_the_model(model):
    body = sent(model, extra_body={"stream": True, "model": "dearer"}).body
    assert ("stream" in body, body["model"]) == (False, "scripted")


def test_a_refused_temperature_is_dropped_from_then_on(model, wire_api):
    model.answer("Reply", Status(400, code="unsupported_value", param="temperature"), HELLO)
    for _ in range(2):
        assert ask(model.endpoint(wire_api=wire_api)) == "你好"
    assert ["temperature" in request.body for request in model.requests] == [True, False, False]
    assert len({request.method for request in model.requests}) == 1


def test_json_mode_puts_the_schema_in_the_one_system_message(model):
    system, user = sent(model, output_method="json_mode").body["messages"]
    assert (system["role"], user["role"]) == ("system", "user")
    assert system["content"].startswith("Be brief.")
    assert '"required": ["text"]' in system["content"]


@pytest.mark.parametrize(("schema", "strict"), [(SCHEMA, True), (SCHEMA | {"required": []}, False)])
def test_strict_mode_is_asked_for_only_when_the_schema_fits_it(model, schema, strict):
    asked = sent(model, schema, output_method="json_schema").body["response_format"]["json_schema"]
    assert bool(asked.get("strict")) is strict
    assert asked["schema"]["required"] == schema["required"]


@pytest.mark.parametrize(
    ("suffix", "query"), [("/", ""), (" \n", ""), ("/chat/completions", ""), ("?api-version=1", "?api-version=1")]
)
def test_a_base_url_and_key_work_as_people_paste_them(model, suffix, query):
    request = sent(model, base_url=model.base_url + suffix, api_key=" sk-pasted\n")
    assert request.path == f"/v1/chat/completions{query}"
    assert request.headers["Authorization"] == "Bearer sk-pasted"


def test_a_base_url_without_v1_gets_advice(model):
    assert "/v1" in str(failure(model.endpoint(base_url=model.base_url.removesuffix("/v1"))))


def test_a_key_with_a_full_width_character_is_refused_before_sending(model):
    assert failure(model.endpoint(api_key="sk－pasted")).kind == "auth"
    assert model.requests == []


def test_openai_variables_do_not_reach_the_provider(model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "from-the-environment")
    # Clients are kept by base URL, and this one must be built under those variables.
    request = sent(model, base_url=f"{model.base_url}?fresh=1", api_key="")
    assert "from-the-environment" not in str(request.headers)


def test_a_contacts_provider_may_be_private_only_where_the_operator_allows(model, settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    sent(model)  # leaves the operator's connection open, which must not be reused
    assert failure(model.endpoint(trusted=False)).kind == "blocked"
    assert len(model.requests) == 1

    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    assert ask(model.endpoint(trusted=False)) == "你好"


@pytest.mark.parametrize("setting", [{"wire_api": "grpc"}, {"output_method": "xml"}])
def test_an_unknown_setting_is_refused(model, setting):
    with pytest.raises(ValueError, match="must be"):
        model.endpoint(**setting)


def test_the_default_provider_can_name_its_method(model, settings):
    settings.REPLYQA_LLM_OUTPUT_METHOD = "json_mode"
    model.answer("Reply", HELLO)
    ask(default_endpoint())
    assert [request.method for request in model.requests] == ["json_mode"]


@pytest.mark.parametrize("name", ["REPLYQA_LLM_WIRE_API", "REPLYQA_LLM_OUTPUT_METHOD"])
def test_a_mistyped_variable_stops_the_start_and_not_each_turn(name):
    command = [sys.executable, "-c", "import replyqa.settings"]
    run = subprocess.run(command, env=os.environ | {name: "json-schema"}, capture_output=True, text=True)
    assert f"ImproperlyConfigured: {name} must be" in run.stderr


def test_importing_the_package_leaves_the_slow_libraries_unloaded():
    code = "import sys, replyqa.llm, safety.analysis; print({'openai', 'langchain_core'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
