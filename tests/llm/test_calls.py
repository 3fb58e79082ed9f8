"""Plain and tool-calling chat, embeddings, and the connection test."""

import json

import pytest
from django.utils import translation

from replyqa import llm
from tests.support.model_server import CutOff, Raw, Status, Thinking, ToolCall

ASKED = [{"role": "user", "content": "订单到哪了？"}]
TOOLS = [{"type": "function", "function": {"name": "order", "parameters": {"type": "object", "properties": {}}}}]


def test_chat_returns_the_text_without_the_reasoning(model, wire_api):
    model.answer("chat", Thinking("我查一下。"))
    answer = llm.chat(model.endpoint(wire_api=wire_api), ASKED)
    assert (answer.text, answer.finish_reason, answer.usage["total_tokens"]) == ("我查一下。", "stop", 18)


def test_chat_says_when_it_was_cut_off(model, wire_api):
    model.answer("chat", CutOff("Half of this"))
    answer = llm.chat(model.endpoint(wire_api=wire_api), ASKED)
    assert (answer.text, answer.finish_reason) == ("Half o", "length")


def test_reasoning_alone_is_no_answer(model, wire_api):
    model.answer("chat", "<think>Still thinking")
    with pytest.raises(llm.ModelError, match="beyond its reasoning"):
        llm.chat(model.endpoint(wire_api=wire_api), ASKED)


def test_a_tool_call_and_its_result_make_the_round_trip(model, wire_api):
    model.answer("chat", ToolCall("order", {"id": "A7"}), "已发货。")
    endpoint = model.endpoint(wire_api=wire_api)

    first = llm.chat(endpoint, ASKED, tools=TOOLS)
    [call] = first.tool_calls
    result = {"role": "tool", "tool_call_id": call["id"], "content": "shipped"}
    second = llm.chat(endpoint, [*ASKED, first.raw_message, result], tools=TOOLS)

    assert (call["function"]["name"], json.loads(call["function"]["arguments"])) == ("order", {"id": "A7"})
    assert second.text == "已发货。"
    assert "shipped" in model.prompts("chat")[1]
    assert json.dumps(model.calls("chat")[1]).count(call["id"]) == 2


def test_chat_options_are_translated_for_the_responses_api(model):
    model.answer("chat", "Hi")
    llm.chat(model.endpoint(wire_api="responses"), ASKED, options={"max_tokens": 50, "logit_bias": {}})
    [body] = model.calls("chat")
    assert (body["max_output_tokens"], "logit_bias" in body) == (50, False)


def test_embeddings_are_batched_and_keep_their_order(model):
    def reversed_rows(body):
        return Raw({"data": [{"index": at, "embedding": [int(text)]} for at, text in enumerate(body["input"])][::-1]})

    model.answer("embeddings", reversed_rows)
    vectors = llm.embed(model.endpoint(embedding_model="small"), [str(number) for number in range(12)])
    assert vectors == [[number] for number in range(12)]
    batches = [(body["model"], len(body["input"])) for body in model.calls("embeddings")]
    assert batches == [("small", 10), ("small", 2)]


BAD_VECTORS = {
    "too few": [[1.0]],
    "uneven": [[1.0], [1.0, 2.0]],
    "empty": [[], []],
    "not numbers": [["a"], [None]],
    "not finite": [[float("nan")], [float("inf")]],
    "too large for a float": [[10**400], [1]],
}


@pytest.mark.parametrize("vectors", BAD_VECTORS.values(), ids=BAD_VECTORS)
def test_bad_vectors_are_refused(model, vectors):
    model.answer("embeddings", Raw({"data": [{"embedding": vector} for vector in vectors]}))
    with pytest.raises(llm.ModelError, match="one vector for each"):
        llm.embed(model.endpoint(embedding_model="small"), ["a", "b"])


def test_embedding_needs_a_model(model):
    with pytest.raises(llm.ModelError, match="no embedding model"):
        llm.embed(model.endpoint(), ["a"])


def test_the_connection_test_names_the_method_to_set(model):
    model.unsupported.add("function_calling")
    answered, advice, embeddings = llm.probe(model.endpoint(embedding_model="small"))
    assert (answered.ok, advice.ok, embeddings.ok) == (True, True, True)
    assert "Set the output method to json_schema" in advice.text
    assert "256 dimensions" in embeddings.text


def test_the_connection_test_quotes_the_provider_and_ignores_the_backup(model):
    model.answer("ConnectionTest", Status(401, "Key sk-scripted has expired."), {"status": "ok"})
    [finding] = llm.probe(model.endpoint(backup=model.endpoint(model="spare")))
    assert not finding.ok
    assert finding.text.startswith("The API key was refused.")
    assert "Key … has expired." in finding.text


@pytest.mark.parametrize(
    ("status", "language", "says"),
    [
        (429, "en", "The account is over its rate limit or out of credit."),
        (401, "en", "The API key was refused. Check the API key, and that it may use this model."),
        (404, "zh-hans", "请求被拒绝。 请检查模型名称、接口协议和基础 URL（通常以 /v1 结尾）。"),
    ],
)
def test_the_connection_test_gives_its_advice_once_and_in_the_users_language(model, status, language, says):
    model.answer("ConnectionTest", Status(status, "No."))
    with translation.override(language):
        [finding] = llm.probe(model.endpoint())
    assert finding.text == f"{says} The provider answered {status}. “No.”"


def test_warming_up_sends_nothing(monkeypatch):
    requests = []
    monkeypatch.setattr("replyqa.net.request", lambda *request, **options: requests.append(request))
    llm.warm_up()
    assert requests == []
