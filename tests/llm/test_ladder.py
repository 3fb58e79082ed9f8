import pytest
from langchain_core.prompts import ChatPromptTemplate

from replyqa import llm
from replyqa.llm.health import SECONDS_TO_REMEMBER
from tests.llm.asking import HELLO, QUESTION, SCHEMA, accept, ask, failure, methods
from tests.support.model_server import CutOff, Delay, Empty, NoToolCall, Status, Thinking, ToolCall

ORDER = {
    "chat_completions": ["function_calling", "json_schema", "json_mode"],
    "responses": ["json_schema", "function_calling", "json_mode"],
}


@pytest.mark.parametrize("method", llm.OUTPUT_METHODS)
def test_each_method_works_on_each_wire_api(model, wire_api, method):
    model.answer("Reply", HELLO)
    calls = []

    assert ask(model.endpoint(wire_api=wire_api, output_method=method), calls=calls) == "你好"

    [request] = model.requests
    assert request.method == method
    assert request.path == {"chat_completions": "/v1/chat/completions", "responses": "/v1/responses"}[wire_api]
    assert QUESTION in request.prompt
    assert [(call.method, call.input_tokens, call.output_tokens, call.error) for call in calls] == [(method, 11, 7, "")]


def test_a_prompt_template_pipes_into_it(model):
    model.answer("Reply", HELLO)
    chain = ChatPromptTemplate([("human", "Say {word}")]) | llm.structured(model.endpoint(), SCHEMA, accept=accept)
    assert chain.invoke({"word": "{hello}"}) == "你好"
    assert model.prompts("Reply") == ["Say {hello}"]


def test_methods_are_tried_in_order_and_the_one_that_worked_is_remembered(model, wire_api):
    model.unsupported |= {"function_calling", "json_schema"}
    model.answer("Reply", HELLO)
    endpoint, calls = model.endpoint(wire_api=wire_api), []

    assert [ask(endpoint, calls=calls), ask(endpoint)] == ["你好", "你好"]

    assert methods(model) == [*ORDER[wire_api], "json_mode"]
    assert [call.error for call in calls] == ["bad_request", "bad_request", ""]


def test_the_memory_belongs_to_one_model_and_expires(model, wait):
    model.answer("Reply", NoToolCall(), HELLO)
    ask(model.endpoint())
    ask(model.endpoint(model="another"))
    ask(model.endpoint())
    wait(SECONDS_TO_REMEMBER + 1)
    ask(model.endpoint())
    assert methods(model)[2:] == ["function_calling", "json_schema", "function_calling"]


def test_a_remembered_method_that_stops_working_is_replaced(model):
    model.answer("Reply", HELLO)
    model.unsupported.add("function_calling")
    ask(model.endpoint())
    model.unsupported = {"json_schema"}
    ask(model.endpoint())
    ask(model.endpoint())
    assert methods(model)[2:] == ["json_schema", "function_calling", "function_calling"]


def test_a_chosen_method_is_the_only_one_tried(model):
    model.unsupported.add("json_schema")
    assert failure(model.endpoint(output_method="json_schema")).kind == "bad_request"
    assert methods(model) == ["json_schema"]


UNUSABLE = {
    "a 400": Status(400),
    "a 422": Status(422),
    "no tool call": NoToolCall(),
    "no content": Empty(),
    "cut-off JSON": CutOff(HELLO),
    "an object that does not fit": {"words": "Hello"},
    "a list": "[1, 2]",
    "broken tool arguments": ToolCall("Reply", '{"text": '),
    "reasoning that never ends": '<think>Perhaps {"text": "a first thought"}',
    "an object only inside the reasoning": '<think>{"text": "a first thought"}</think>',
}


@pytest.mark.parametrize("item", UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_answer_moves_on_to_the_next_method(model, wire_api, item):
    model.answer("Reply", item, HELLO)
    assert ask(model.endpoint(wire_api=wire_api)) == "你好"
    assert methods(model) == ORDER[wire_api][:2]


def test_when_every_method_fails_the_models_answer_is_blamed_before_a_missing_method(model):
    model.unsupported.add("json_mode")
    model.answer("Reply", CutOff())
    error = failure(model.endpoint())
    assert (error.kind, len(model.requests)) == ("bad_output", 3)
    assert "cut off" in str(error)


WRAPPED = {
    "think tags and a fence": Thinking(HELLO),
    "no opening think tag": 'Weighing {"text": "no"}.</think>{"text": "你好"}',
    "a bare fence": '```\n{"text": "你好"}\n```',
    "prose around it": 'Here it is: {"text": "你好"} Anything else?',
    "a tool call left as text": '<tool_call>{"name": "Reply", "arguments": {"text": "你好"}}</tool_call>',
    "the same with quoted arguments": '{"name": "Reply", "arguments": "{\\"text\\": \\"你好\\"}"}',
    "box markers": '<|begin_of_box|>{"text": "你好"}<|end_of_box|>',
    "characters that no database stores": '{"text": "你\\u0000好\\ud83d"}',
}


@pytest.mark.parametrize("item", WRAPPED.values(), ids=WRAPPED)
def test_wrappers_are_removed_without_another_call(model, wire_api, item):
    model.answer("Reply", item)
    assert ask(model.endpoint(wire_api=wire_api)) == "你好"
    assert len(model.requests) == 1


@pytest.mark.parametrize("text", ["What does </think> mean?", "Use ```json fences```", "two\nlines"])
def test_text_that_looks_like_a_wrapper_survives_inside_the_object(model, text):
    model.answer("Reply", f'<think>Hm.</think>{{"text": "{text}"}}')
    assert ask(model.endpoint()) == text


def test_one_deadline_covers_every_method(model, wire_api):
    # Either answer alone would come in time.
    model.answer("Reply", Delay(0.3, Status(400)), Delay(0.3, HELLO))
    assert failure(model.endpoint(wire_api=wire_api, timeout=0.5)).kind == "timeout"
    assert "json_mode" not in methods(model)
