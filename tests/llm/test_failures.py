import logging
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from replyqa import llm
from replyqa.llm.health import FAILURES_TO_OPEN, SECONDS_OPEN
from tests.llm.asking import HELLO, QUESTION, ask, failure
from tests.support.model_server import ContentFilter, Disconnect, ErrorBody, Hang, Html, Raw, Status, Trickle


def choice(finish_reason, **fields):
    return Raw({"choices": [{"message": {"content": '{"text": "Hi"}'}, "finish_reason": finish_reason, **fields}]})


FINAL = {
    "401": (Status(401), "auth"),
    "403": (Status(403), "auth"),
    "402": (Status(402), "rate_limit"),
    "404": (Status(404), "bad_request"),
    "429": (Status(429, headers={"Retry-After": "0"}), "rate_limit"),
    "500": (Status(500), "unavailable"),
    "504": (Status(504), "timeout"),
    "a redirect": (Raw(b"", 307, {"Location": "/v1/responses"}), "bad_request"),
    "a web page": (Html(), "bad_output"),
    "a gateway's page": (Html(502), "unavailable"),
    "200 with an error": (ErrorBody(), "unavailable"),
    "200 with a 429 inside": (ErrorBody(code=429), "rate_limit"),
    "200 with a bare string for an error": (Raw({"error": "overloaded"}), "unavailable"),
    "200 with other JSON": (Raw({"hello": "world"}), "bad_output"),
    "an empty body": (Raw(b""), "unavailable"),
    "a closed connection": (Disconnect(), "unavailable"),
    "filtered prompt": (ContentFilter(), "filtered"),
    "filtered output": (ContentFilter("output"), "filtered"),
    "the model's refusal": (ContentFilter("refusal"), "filtered"),
    "Qwen's filter": (Status(400, code="data_inspection_failed"), "filtered"),
    "DeepSeek's filter": (Status(400, "Content Exists Risk", code="invalid_request_error"), "filtered"),
    "Zhipu's filter": (Status(400, code="1301"), "filtered"),
    "Moonshot's filter": (Raw({"error": {"type": "content_filter"}}, 400), "filtered"),
    "OpenRouter's filter": (Raw({"error": {"code": 403, "metadata": {"flagged_input": "…"}}}, 403), "filtered"),
}


@pytest.mark.parametrize(("item", "kind"), FINAL.values(), ids=FINAL)
def test_these_failures_are_named_and_never_retried(model, wire_api, item, kind):
    model.answer("Reply", item, HELLO)
    calls = []
    assert failure(model.endpoint(wire_api=wire_api), calls=calls).kind == kind
    assert len(model.requests) == 1
    assert [call.error for call in calls] == [kind]


@pytest.mark.parametrize(
    ("item", "kind"),
    [
        (choice("sensitive"), "filtered"),
        (choice("network_error"), "unavailable"),
        (choice("stop", error={"code": 502}), "unavailable"),
        (choice("length"), "bad_output"),
    ],
)
def test_valid_json_is_not_used_when_the_choice_reports_a_fault(model, item, kind):
    model.answer("Reply", item)
    assert failure(model.endpoint()).kind == kind


@pytest.mark.parametrize("item", [Hang(), Trickle()], ids=["silence", "blank lines for ever"])
def test_a_provider_that_never_finishes_meets_the_deadline(model, item):
    model.answer("Reply", item)
    calls = []
    assert failure(model.endpoint(timeout=0.2), calls=calls).kind == "timeout"
    assert len(calls) == 1


def test_cancelling_closes_the_connection(model):
    model.answer("Reply", Hang())
    cancel, calls = Future(), []
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(ask, model.endpoint(), cancel=cancel, calls=calls)
        model.wait_for("Reply")
        cancel.set_result(None)
        with pytest.raises(llm.Cancelled):
            asking.result()
    assert model.client_left.wait(20)
    assert [call.error for call in calls] == ["cancelled"]


IN_A_CHOICE = choice("stop", error={"code": 502, "message": f"sk-scripted cannot ask {QUESTION}"})


@pytest.mark.parametrize("item", [Status(401, f"sk-scripted cannot ask {QUESTION}", code="sk-scripted"), IN_A_CHOICE])
def test_errors_and_logs_hold_neither_the_key_nor_the_prompt(model, caplog, item):
    caplog.set_level(logging.DEBUG)
    model.answer("Reply", item)
    endpoint = model.endpoint()
    error = failure(endpoint)
    assert "sk-scripted" not in f"{error} {error.detail} {endpoint} {caplog.text}"
    assert QUESTION not in f"{error} {caplog.text}"


def bring_down(server):
    server.answer("Reply", Status(503))
    for _ in range(FAILURES_TO_OPEN):
        failure(server.endpoint())


def test_a_provider_that_is_down_is_not_waited_for_until_the_pause_ends(model, wait):
    bring_down(model)
    model.answer("Reply", HELLO)

    assert failure(model.endpoint()).kind == "unavailable"
    assert len(model.requests) == FAILURES_TO_OPEN

    wait(SECONDS_OPEN + 1)
    assert [ask(model.endpoint()), ask(model.endpoint())] == ["你好", "你好"]


def test_one_call_probes_a_provider_that_is_still_down(model, wait):
    bring_down(model)
    wait(SECONDS_OPEN + 1)
    for _ in range(3):
        failure(model.endpoint())
    assert len(model.requests) == FAILURES_TO_OPEN + 1


def test_one_keys_outage_does_not_pause_another(model, wait):
    bring_down(model)
    model.answer("Reply", HELLO)
    assert ask(model.endpoint(api_key="sk-other")) == "你好"


@pytest.mark.parametrize("item", [Status(401), Status(429), ContentFilter()])
def test_a_refusal_is_not_an_outage(model, item):
    model.answer("Reply", *[item] * FAILURES_TO_OPEN, HELLO)
    for _ in range(FAILURES_TO_OPEN):
        failure(model.endpoint())
    assert ask(model.endpoint()) == "你好"


def with_backup(server):
    return server.endpoint(name="first", backup=server.endpoint(name="second", model="spare"))


def test_the_backup_answers_when_the_provider_fails(model):
    model.answer("Reply", Status(500), HELLO)
    calls = []
    assert ask(with_backup(model), calls=calls) == "你好"
    assert [(call.provider, call.error) for call in calls] == [("first", "unavailable"), ("second", "")]


@pytest.mark.parametrize(
    ("script", "kind", "requests"),
    [
        ((Status(401), Status(500)), "auth", 2),
        ((ContentFilter(), HELLO), "filtered", 1),
        ((Status(500), ContentFilter()), "filtered", 2),
    ],
)
def test_a_backup_hides_neither_the_first_fault_nor_a_content_block(model, script, kind, requests):
    model.answer("Reply", *script)
    assert failure(with_backup(model)).kind == kind
    assert len(model.requests) == requests
