"""A chat completion request, checked, and the conversation that it belongs to."""

import re
from collections.abc import Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from audit.gate.case import parse_case
from replyqa.api.access import agent_named
from replyqa.core.errors import InvalidInput
from replyqa.core.limits import EXTERNAL_ID, MESSAGE_CHARACTERS
from replyqa.core.validation import validated
from replyqa.pipeline.chat import INSTRUCTING, Json, digest, latest_words
from replyqa.pipeline.intake import Incoming
from replyqa.pipeline.rounds import ChatRequest

OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}
RELAYED = (
    *("temperature", "top_p", "max_tokens", "max_completion_tokens", "stop", "seed", "logit_bias", "verbosity"),
    *("presence_penalty", "frequency_penalty", "reasoning_effort", "tool_choice", "parallel_tool_calls"),
)
# Each with the values that ask for nothing out of the ordinary, and why no other can be had.
UNSUPPORTED: dict[str, tuple[list[Any], str]] = {
    "n": ([1], "A turn has one reply."),
    "response_format": ([{"type": "text"}], "The gate reads replies to customers, which are text."),
    "logprobs": ([False], "They would show text that did not pass the gate."),
    "top_logprobs": ([0], "They would show text that did not pass the gate."),
    "modalities": ([["text"]], "The gate reads only text."),
    "audio": ([], "The gate reads only text."),
    "functions": ([[]], "Use `tools`."),
    "function_call": (["none"], "Use `tool_choice`."),
    "web_search_options": ([], "The provider's own search results could not be evidence."),
}


class ChatMessageSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(["system", "developer", "user", "assistant", "tool", "function"])
    content = serializers.JSONField(**OPTIONAL, help_text="Text, or a list of parts.")
    tool_calls = serializers.ListField(**OPTIONAL, child=serializers.DictField())

    def validate_content(self, content: Any) -> Any:
        if isinstance(content, str | None) or (isinstance(content, list) and all(map(_is_part, content))):
            return content
        raise serializers.ValidationError("Expected text, or a list of parts that each have a type.")

    def validate_tool_calls(self, calls: list[Json] | None) -> list[Json] | None:
        if not all(isinstance(call.get("id"), str) for call in calls or ()):
            raise serializers.ValidationError("Each tool call needs an id.")
        return calls


class ChatCompletionRequestSerializer(serializers.Serializer[Any]):
    model = serializers.CharField(**OPTIONAL, allow_blank=True, help_text="Any name: the key picks the agent.")
    messages = serializers.ListField(child=ChatMessageSerializer(), allow_empty=False)
    tools = serializers.ListField(**OPTIONAL, child=serializers.DictField())
    stream = serializers.BooleanField(**OPTIONAL)
    stream_options = serializers.DictField(**OPTIONAL)
    metadata = serializers.DictField(**OPTIONAL, help_text="May hold conversation, contact, message_id and agent.")
    user = serializers.CharField(**OPTIONAL, allow_blank=True)
    safety_identifier = serializers.CharField(**OPTIONAL, allow_blank=True)


def chat_request(request: Request) -> tuple[ChatRequest, Json]:
    """The request for the pipeline, and the checked fields, which say how to answer."""
    fields = validated(ChatCompletionRequestSerializer(data=request.data))
    body = request.data
    for name, (ordinary, why) in UNSUPPORTED.items():
        if body.get(name) not in (None, *ordinary):
            raise InvalidInput(f"This option is not supported. {why}", field=name, code="unsupported_parameter")
    _check_messages(body["messages"])
    metadata = fields.get("metadata") or {}
    user = _as_id(fields.get("user") or fields.get("safety_identifier") or "")
    incoming = Incoming(
        agent=agent_named(request, _named(request, metadata, "agent")),
        conversation=_named(request, metadata, "conversation") or user,
        contact=_named(request, metadata, "contact") or user,
        message_id=_named(request, metadata, "message_id"),
        message="",
    )
    chat = ChatRequest(
        incoming=incoming,
        messages=body["messages"],
        tools=body.get("tools") or [],
        options={name: body[name] for name in RELAYED if body.get(name) is not None},
        is_retry=bool(incoming.message_id) or request.headers.get("X-Stainless-Retry-Count", "0") != "0",
    )
    return chat, fields


def _is_part(part: Any) -> bool:
    return isinstance(part, dict) and "type" in part and (part["type"] != "text" or isinstance(part.get("text"), str))


def _check_messages(messages: list[Json]) -> None:
    parse_case({"messages": messages}, needs_reply=False)
    if next(one["role"] for one in messages[::-1] if one["role"] not in INSTRUCTING) == "assistant":
        raise InvalidInput("The last message must be the user's, or a tool's result.", field="messages")
    start, words = latest_words(messages)
    if len(words) > MESSAGE_CHARACTERS:
        problem = f"The user's message may have at most {MESSAGE_CHARACTERS:,} characters."
        raise InvalidInput(problem, field=f"messages[{start}].content", code="max_length")
    if not words.strip() and not isinstance(messages[start].get("content"), list):
        raise InvalidInput("The user's message is empty.", field=f"messages[{start}].content", code="blank")


def _named(request: Request, metadata: Mapping[str, Any], name: str) -> str:
    header = f"X-ReplyQA-{name.replace('_', '-').title()}"
    sources = {header: request.headers.get(header)} | {
        f"metadata.{key}": metadata.get(key) for key in (name, f"{name}_id")
    }
    for field, value in sources.items():
        if value:
            if not re.fullmatch(EXTERNAL_ID, str(value)):
                raise InvalidInput("An id is 1 to 128 letters, digits and _ - . : @", field=field)
            return str(value)
    return ""


def _as_id(user: str) -> str:
    """`user` was not chosen with ReplyQA in mind, so it may be any text."""
    return user if not user or re.fullmatch(EXTERNAL_ID, user) else f"user-{digest(user)[:32]}"
