"""The official SDK and LangChain, changed only in URL and key, against the running application."""

import json
import threading

import openai
import pytest
from langchain_openai import ChatOpenAI

from audit.models import QualityAudit
from replyqa.conversations.models import Alert, Conversation, Message
from replyqa.pipeline.models import Turn
from replyqa.review.models import Draft
from tests.support.factories import BAD, GOOD, QUESTION, api_client, make_agent, make_key
from tests.support.model_server import Block, Raw, Status, ToolCall, verdict

HOLDING = "A colleague will reply."
SYSTEM = {"role": "system", "content": "You sell furniture. The oak desk costs $329."}
ASK = {"role": "user", "content": QUESTION}
TOOLS = [{"type": "function", "function": {"name": "catalogue", "parameters": {"type": "object", "properties": {}}}}]
LOOK_UP = ToolCall("catalogue", {"item": "oak desk"})


@pytest.fixture
def connect(served, model):
    def connect(**settings):
        settings = {"mode": "autopilot", "profile": "facts", "fixed_replies": {"holding": {"en": HOLDING}}} | settings
        plain_http = openai.DefaultHttpxClient(verify=False)  # It then loads no certificate authorities.
        return openai.OpenAI(base_url=f"{served}/v1", api_key=make_key(make_agent(**settings)), http_client=plain_http)

    model.answer("chat", GOOD)
    return connect


def ask(client, messages=(SYSTEM, ASK), **options):
    return client.chat.completions.create(**{"model": "any", "messages": list(messages)} | options)


def said(completion):
    return completion.choices[0].message.content, completion.replyqa["outcome"]


def with_result(messages, completion, price=329):
    message = completion.choices[0].message
    result = json.dumps({"item": "oak desk", "price": price})
    return [*messages, message.to_dict(), {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": result}]


def calls_beside(text, **extra):
    call = {"id": "call_1", "type": "function", "function": {"name": "catalogue", "arguments": "{}"}}
    message = {"role": "assistant", "content": text, "tool_calls": [call], **extra}
    return Raw({"choices": [{"index": 0, "finish_reason": "tool_calls", "message": message}]})


def test_the_request_goes_upstream_intact_and_the_system_prompt_is_evidence(connect, model):
    client = connect()
    response = client.chat.completions.with_raw_response.create(
        model="any", messages=[SYSTEM, ASK], tools=TOOLS, temperature=0.7, user="ann"
    )
    assert said(response.parse()) == (GOOD, "sent")
    assert response.headers["X-ReplyQA-Outcome"] == "sent"
    (upstream,) = model.calls("chat")
    assert (upstream["messages"], upstream["tools"], upstream["temperature"]) == ([SYSTEM, ASK], TOOLS, 0.7)
    assert [one.id for one in client.models.list()] == ["replyqa"]


def test_only_the_safety_guidance_is_added(connect, model):
    model.answer("SafetyVerdict", verdict(safetyLevel="caution", responseGuidance="GENTLY"))
    ask(connect())
    system, guidance, question = model.calls("chat")[0]["messages"]
    assert (system, question) == (SYSTEM, ASK)
    assert "GENTLY" in guidance["content"]


@pytest.mark.parametrize("stream", [False, True])
def test_a_held_turn_answers_with_holding_text_and_nothing_of_the_draft(connect, model, stream):
    model.answer("chat", BAD)
    client = connect()
    for _ in range(2):
        options = {"model": "any", "messages": [SYSTEM, ASK], "tools": TOOLS, "stream": stream, "user": "ann"}
        with client.chat.completions.with_streaming_response.create(**options) as response:
            body = response.read().decode()
        assert (HOLDING in body, "$299" in body, response.headers["X-ReplyQA-Outcome"]) == (True, False, "held")
    assert "tools" not in model.calls("chat")[1], "A rewrite has no tools."


def test_an_approved_reply_comes_back_through_the_outbox(connect):
    held = ask(connect(mode="review"), metadata={"conversation": "c-9"})
    agent = Draft.objects.get().agent
    api_client(agent, "reviewer").post(f"/api/v1/drafts/{held.replyqa['draft_id']}/approve/", {"revision": 1})
    (delivery,) = api_client(agent).get("/api/v1/outbox/").json()["results"]
    assert (delivery["conversation"], delivery["text"]) == ("c-9", GOOD)


def test_a_stream_has_the_reply_its_end_and_its_usage(connect):
    chunks = list(ask(connect(), stream=True, stream_options={"include_usage": True}))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1]) == GOOD
    assert (chunks[-2].choices[0].finish_reason, chunks[-1].usage.total_tokens) == ("stop", 18)


@pytest.mark.parametrize("caller", [{}, {"user": "ann"}], ids=["anonymous", "named"])
@pytest.mark.parametrize(("price", "expected"), [(329, (GOOD, "sent")), (450, (HOLDING, "held"))])
def test_a_tool_loop_is_one_turn_and_its_results_are_the_evidence(connect, model, caller, price, expected):
    model.answer("chat", LOOK_UP, ToolCall("catalogue", id="again"), GOOD)
    client, messages = connect(), [ASK]
    for _ in range(2):
        completion = ask(client, messages, tools=TOOLS, **caller)
        assert completion.choices[0].finish_reason == "tool_calls"
        messages = with_result(messages, completion, price)

    assert said(ask(client, messages, tools=TOOLS, **caller)) == expected
    assert (Turn.objects.count(), len(model.calls("SafetyVerdict"))) == (1, 1)


@pytest.mark.parametrize(
    ("mode", "text", "shown"),
    [("autopilot", "One moment.", "One moment."), ("autopilot", BAD, None), ("review", "One moment.", None)],
)
def test_text_beside_tool_calls_is_gated(connect, model, mode, text, shown):
    model.answer("chat", calls_beside(text))
    message = ask(connect(mode=mode), tools=TOOLS).choices[0].message
    assert (message.content, message.tool_calls[0].function.name) == (shown, "catalogue")
    assert QualityAudit.objects.get().reply == text


def test_reasoning_goes_back_to_the_provider_and_never_to_the_caller(connect, model):
    model.answer("chat", calls_beside(None, reasoning_content="PRIVATE"), GOOD)
    client = connect()
    first = ask(client, [ASK], tools=TOOLS)
    ask(client, with_result([ASK], first), tools=TOOLS)
    assert "PRIVATE" not in first.to_json()
    assert model.calls("chat")[1]["messages"][1]["reasoning_content"] == "PRIVATE"


def test_callers_with_the_same_history_stay_apart(connect, model):
    model.answer("chat", LOOK_UP, LOOK_UP, GOOD, BAD)
    client = connect()
    firsts = [ask(client, [ASK], tools=TOOLS) for _ in range(2)]
    lasts = [
        ask(client, with_result([ASK], first, price), tools=TOOLS)
        for first, price in zip(firsts, (329, 299), strict=True)
    ]
    assert [said(last) for last in lasts] == [(GOOD, "sent"), (BAD, "sent")]
    assert Conversation.objects.count() == 2


def test_the_conversation_comes_from_a_header_then_metadata_then_the_user(connect):
    client = connect()
    named = {"extra_headers": {"X-ReplyQA-Conversation": "h"}, "metadata": {"conversation": "m"}, "user": "u"}
    found = [ask(client, **dict(list(named.items())[start:])).replyqa["conversation"] for start in range(3)]
    assert found == ["h", "m", "u"]
    assert len({ask(client, user=name).replyqa["conversation"] for name in ("张 三", "张 三", "李 四")}) == 2


@pytest.mark.parametrize("caller", [{}, {"user": "ann"}], ids=["anonymous", "named"])
def test_the_sdks_retry_makes_no_second_turn(connect, model, caller):
    release = threading.Event()
    model.answer("chat", Block(release), GOOD)
    client = connect().with_options(timeout=1.5, max_retries=8)
    assert said(ask(client, **caller)) == (GOOD, "sent")
    assert len(model.calls("chat")) >= 2
    assert (Turn.objects.count(), len(model.calls("SafetyVerdict"))) == (1, 1)


def test_a_retry_of_an_earlier_round_gets_that_rounds_answer(connect, model):
    model.answer("chat", LOOK_UP, GOOD)
    client = connect()
    first = ask(client, [ASK], tools=TOOLS)
    again = ask(client, [ASK], tools=TOOLS, extra_headers={"X-Stainless-Retry-Count": "1"})
    assert again.choices == first.choices
    assert len(model.calls("chat")) == 1


def test_a_crisis_gets_the_fixed_reply_and_ends_a_tool_loop_under_way(connect, model):
    model.answer("SafetyVerdict", verdict(), verdict(safetyLevel="crisis"))
    model.answer("chat", LOOK_UP)
    client = connect(region="US")
    first = ask(client, [ASK], tools=TOOLS, user="ann")

    text, outcome = said(ask(client, [{"role": "user", "content": "I can't go on."}], user="ann"))

    assert ("988" in text, outcome) == (True, "crisis")
    assert said(ask(client, with_result([ASK], first), tools=TOOLS, user="ann")) == ("", "superseded")


@pytest.mark.parametrize("analysis", [{}, {"safetyLevel": "caution"}, {"safetyLevel": "crisis"}])
def test_in_shadow_the_upstream_answer_passes_unchanged(connect, model, analysis):
    model.answer("SafetyVerdict", verdict(**analysis))
    model.answer("chat", calls_beside("It's $1!"), BAD)
    client = connect(mode="shadow")

    first = ask(client, [ASK], tools=TOOLS)
    last = ask(client, with_result([ASK], first), tools=TOOLS)

    assert [said(first), said(last)] == [("It's $1!", "shadow"), (BAD, "shadow")]
    assert last.replyqa["would_have"] == ("crisis" if "crisis" in analysis.values() else "held")
    assert (model.calls("chat")[0]["messages"], len(model.calls("chat")), Turn.objects.count()) == ([ASK], 2, 1)
    assert not Draft.objects.exists()


def test_a_failing_provider_holds_the_turn_but_is_an_error_in_shadow(connect, model):
    model.answer("chat", Status(500))
    assert said(ask(connect())) == (HOLDING, "held")
    with pytest.raises(openai.InternalServerError):
        ask(connect(mode="shadow").with_options(max_retries=0))


def test_content_parts_go_upstream_and_their_text_is_judged(connect, model):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    parts = {"role": "user", "content": [{"type": "text", "text": QUESTION}, picture]}
    client = connect()
    assert said(ask(client, [SYSTEM, parts])) == (GOOD, "sent")
    assert (model.calls("chat")[0]["messages"][1], Message.objects.first().text) == (parts, QUESTION)

    assert said(ask(client, [{"role": "user", "content": [picture]}])) == (HOLDING, "held")
    assert Alert.objects.get().kind == "unreadable"


@pytest.mark.parametrize(
    ("options", "param"),
    [
        ({"n": 2}, "n"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
        ({"logprobs": True}, "logprobs"),
        ({"messages": [SYSTEM]}, "messages"),
        ({"messages": [ASK, {"role": "assistant", "content": "It is"}]}, "messages"),
        ({"messages": [{"role": "user", "content": [{"type": "text"}]}]}, "messages[0].content"),
        ({"messages": [{"role": "user", "content": "x" * 8001}]}, "messages[0].content"),
        ({"metadata": {"conversation": "a b"}}, "metadata.conversation"),
    ],
)
def test_what_cannot_be_served_is_an_openai_error(connect, options, param):
    with pytest.raises(openai.BadRequestError) as raised:
        ask(connect(), **options)
    assert (raised.value.param, raised.value.type) == (param, "invalid_request_error")
    assert not Turn.objects.exists()


def test_a_wrong_key_and_a_missing_provider_are_explained(connect, settings):
    client = connect()
    with pytest.raises(openai.AuthenticationError):
        ask(client.with_options(api_key="wrong"))
    settings.REPLYQA_LLM_BASE_URL = ""
    with pytest.raises(openai.BadRequestError, match="no provider"):
        ask(client)


def test_langchain_invokes_streams_and_calls_tools(connect, model):
    client = connect()
    chat = ChatOpenAI(base_url=str(client.base_url), api_key=client.api_key, model="replyqa")
    assert chat.invoke([SYSTEM, ASK]).content == GOOD
    assert "".join(chunk.content for chunk in chat.stream([SYSTEM, ASK])) == GOOD

    model.answer("chat", LOOK_UP, GOOD)
    first, *rest = chat.bind_tools(TOOLS).stream([ASK])
    asked = sum(rest, first)
    assert asked.tool_calls[0]["args"] == {"item": "oak desk"}
    result = {
        "role": "tool",
        "tool_call_id": asked.tool_calls[0]["id"],
        "content": '{"item": "oak desk", "price": 329}',
    }
    assert chat.bind_tools(TOOLS).invoke([ASK, asked, result]).content == GOOD
    assert Turn.objects.count() == 3
    with pytest.raises(openai.BadRequestError):
        chat.invoke([ASK], n=3)
