"""A turn as a chat completion, whole or as a stream."""

import json
from collections.abc import Iterator

from replyqa.agents.selectors import agent_fixed_reply
from replyqa.pipeline.chat import Json
from replyqa.pipeline.ending import is_shadow
from replyqa.pipeline.models import Outcome, Turn
from replyqa.pipeline.results import turn_result

NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
TOOL_CALLS = "tool_calls"


def completion(turn: Turn, answer: Json | None, *, model: str) -> Json:
    result = turn_result(turn)
    finish_reason = "stop"
    if answer and is_shadow(turn):
        message, finish_reason, result["outcome"] = answer["message"], answer["finish_reason"], Outcome.SHADOW
    elif answer and answer["tool_calls"]:
        message = {"content": answer["approved_text"] or None, "tool_calls": answer["tool_calls"]}
        finish_reason = result["outcome"] = TOOL_CALLS
    elif turn.outcome in (Outcome.SILENT, Outcome.SUPERSEDED):
        message = {"content": ""}
    else:
        # The client shows whatever comes back, so it is always given something to show.
        message = {"content": result["reply"] or agent_fixed_reply(turn.agent, "holding", turn.conversation.language)}
        if answer and turn.outcome == Outcome.SENT:
            finish_reason = answer["finish_reason"]
    return {
        "id": f"chatcmpl-{turn.uid.hex}-{turn.request['chat']['round']}",
        "object": "chat.completion",
        "created": int(turn.created_at.timestamp()),
        "model": model,
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}],
        "usage": answer["usage"] if answer else NO_USAGE,
        "replyqa": _without_drafts(result),
    }


def _without_drafts(result: Json) -> Json:
    """The checks' notes quote the draft that failed, and clients of this protocol often pass the whole answer on."""
    quality = result["quality"] and {
        name: value for name, value in result["quality"].items() if name not in ("quality_checks", "notes")
    }
    return result | {"quality": quality}


def event_stream(whole: Json, *, include_usage: bool) -> str:
    return "".join(f"data: {event}\n\n" for event in (*map(json.dumps, _chunks(whole, include_usage)), "[DONE]"))


def _chunks(whole: Json, include_usage: bool) -> Iterator[Json]:
    head = {name: whole[name] for name in ("id", "created", "model")} | {"object": "chat.completion.chunk"}
    choice = whole["choices"][0]
    delta = dict(choice["message"])
    if delta.get("tool_calls"):
        delta["tool_calls"] = [call | {"index": index} for index, call in enumerate(delta["tool_calls"])]
    yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    end = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    yield head | {"choices": [end], "replyqa": whole["replyqa"]}
    if include_usage:
        yield head | {"choices": [], "usage": whole["usage"]}
