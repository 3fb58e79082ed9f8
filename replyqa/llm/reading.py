"""Reading a provider's JSON. The SDK's own types assume a well-behaved server, and many are not."""

import json
import math
import re
from typing import Any

from replyqa.llm.endpoint import Answer
from replyqa.llm.errors import ModelError, bad_output, filtered

REASONING_START = re.compile(r"\s*<think(?:ing)?>")
REASONING_END = re.compile(r"</think(?:ing)?>")
BOX_MARKER = re.compile(r"<\|(?:begin|end)_of_box\|>")
WRAPPER = re.compile(r"\A(?:```(?:json)?|<tool_call>)|(?:```|</tool_call>)\Z", re.IGNORECASE)
# JSON can spell a NUL or half a surrogate pair; the database can store neither.
UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def loads(document: str | bytes) -> Any:
    """Parsed JSON, or None. Not strict, because models put real line breaks inside strings."""
    try:
        return _storable(json.loads(document, strict=False))
    except (ValueError, RecursionError):
        return None


def read_failure(body: Any) -> dict[str, Any] | None:
    """The part of a 200 that reports an error: relays put it in the body or in a choice."""
    parts = [_object(body), *_objects(_object(body).get("choices"))[:1]]
    return next((part for part in parts if part.get("error")), None)


def read_usage(body: dict[str, Any]) -> dict[str, Any]:
    usage = _object(body.get("usage"))
    prompt = _count(usage.get("prompt_tokens", usage.get("input_tokens")))
    completion = _count(usage.get("completion_tokens", usage.get("output_tokens")))
    details = usage if "prompt_tokens" in usage else {}
    return {**details, "prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def read_answer(body: dict[str, Any], wire_api: str) -> Answer:
    message, finish_reason = _responses_message(body) if wire_api == "responses" else _chat_message(body)
    if finish_reason in {"content_filter", "sensitive"} or message.get("refusal"):
        raise filtered()
    if finish_reason in {"error", "network_error", "insufficient_system_resource"}:
        raise ModelError("unavailable", "The provider failed while it was answering.")
    tool_calls = [_tool_call(call, number) for number, call in enumerate(_objects(message.get("tool_calls")))]
    content = _text(message.get("content"))
    if not tool_calls and not content.strip() and finish_reason != "length":
        raise bad_output("The model's answer was empty.")
    return Answer(
        text=_without_reasoning(content),
        tool_calls=tool_calls,
        finish_reason="length" if finish_reason == "length" else "tool_calls" if tool_calls else "stop",
        usage=read_usage(body),
        raw_message={**message, "role": "assistant", **({"tool_calls": tool_calls} if tool_calls else {})},
    )


def read_object(answer: Answer) -> dict[str, Any]:
    """The JSON object in an answer, from its tool call or its text."""
    if answer.finish_reason == "length":
        raise bad_output("The model's answer was cut off. Raise its token limit in the extra body.")
    content = _text(answer.raw_message.get("content"))
    candidates = [call["function"]["arguments"] for call in answer.tool_calls[:1]] or [
        # The object may quote a closing reasoning tag, so the last such tag is only the final guess.
        content,
        REASONING_END.split(content, maxsplit=1)[-1],
        answer.text[answer.text.find("{") : answer.text.rfind("}") + 1],
    ]
    for candidate in candidates:
        found = loads(WRAPPER.sub("", candidate.strip()))
        if isinstance(found, dict) and found.keys() in ({"name", "arguments"}, {"name", "parameters"}):
            arguments = found.get("arguments", found.get("parameters"))  # a tool call that the server left as text
            found = loads(arguments) if isinstance(arguments, str) else arguments
        if isinstance(found, dict):
            return found
    raise bad_output("The model did not answer with a JSON object. Choose a model that supports structured output.")


def read_vectors(body: dict[str, Any], expected: int) -> list[list[float]]:
    rows = sorted(_objects(body.get("data")), key=lambda row: _count(row.get("index")))
    try:
        vectors = [[_finite(number) for number in _list(row.get("embedding"))] for row in rows]
    except (TypeError, ValueError, OverflowError):
        vectors = []
    if len(vectors) != expected or len({len(vector) for vector in vectors}) != 1 or not vectors[0]:
        raise ModelError("bad_output", "The provider did not return one vector for each text.")
    return vectors


def _chat_message(body: dict[str, Any]) -> tuple[dict[str, Any], str]:
    choices = _objects(body.get("choices"))
    if not choices:
        raise ModelError("bad_output", "The answer has no choices. Check the base URL and the wire API.")
    return _object(choices[0].get("message")), str(choices[0].get("finish_reason"))


def _responses_message(body: dict[str, Any]) -> tuple[dict[str, Any], str]:
    if "output" not in body:
        raise ModelError("bad_output", "The answer has no output. Check the base URL and the wire API.")
    items = _objects(body["output"])
    parts = [part for item in items if item.get("type") == "message" for part in _objects(item.get("content"))]
    message: dict[str, Any] = {"content": _text(parts) or None}
    if calls := [item for item in items if item.get("type") == "function_call"]:
        message["tool_calls"] = [
            {"id": call.get("call_id"), "function": {"name": call.get("name"), "arguments": call.get("arguments")}}
            for call in calls
        ]
    reason = _object(body.get("incomplete_details")).get("reason")
    if reason == "content_filter" or any(part.get("type") == "refusal" for part in parts):
        return message, "content_filter"
    return message, {"incomplete": "length", "failed": "error"}.get(str(body.get("status")), "stop")


def _tool_call(call: dict[str, Any], number: int) -> dict[str, Any]:
    function = _object(call.get("function"))
    arguments = function.get("arguments") or "{}"
    return {
        **call,
        "id": str(call.get("id") or f"call_{number}"),
        "type": "function",
        "function": {
            "name": str(function.get("name") or ""),
            "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False),
        },
    }


def _without_reasoning(content: str) -> str:
    # Some chat templates supply the opening tag themselves. One that is never closed means no answer came.
    text = REASONING_END.split(content)[-1]
    return "" if REASONING_START.match(text) else BOX_MARKER.sub("", text).strip()


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    parts = (part for part in _objects(content) if part.get("type") in ("text", "output_text"))
    return "".join(str(part.get("text") or "") for part in parts)


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return UNSTORABLE.sub("", value)
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items()}
    return [_storable(item) for item in value] if isinstance(value, list) else value


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in _list(value) if isinstance(item, dict)]


def _finite(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError("Not a finite number.")
    return number


def _count(value: Any) -> int:
    # Bounded so that a provider's nonsense still fits an integer column.
    return value if isinstance(value, int) and 0 <= value < 100_000_000 else 0
