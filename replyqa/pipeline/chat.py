"""Messages in OpenAI's chat format."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from replyqa.core.limits import HISTORY_MESSAGES

Json = dict[str, Any]
INSTRUCTING = ("system", "developer")


def text_of(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "text")


def latest_words(messages: Sequence[Json]) -> tuple[int, str]:
    """Where the customer's last unbroken run of messages starts, and its text. It is judged and answered as one."""
    end = max(index for index, message in enumerate(messages) if message["role"] == "user") + 1
    start = end
    while start and messages[start - 1]["role"] == "user":
        start -= 1
    return start, "\n".join(filter(None, map(text_of, messages[start:end])))


def case_messages(messages: Sequence[Json]) -> list[Json]:
    """What the gate reads: every instruction and a bounded history, as text."""
    first = min(len(messages) - HISTORY_MESSAGES, latest_words(messages)[0])
    return [
        {name: message[name] for name in ("role", "name", "tool_calls", "tool_call_id") if message.get(name)}
        | {"content": text_of(message)}
        for index, message in enumerate(messages)
        if index >= first or message["role"] in INSTRUCTING
    ]


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def loop_digest(scope: str, messages: Sequence[Json], tool_calls: Sequence[Json]) -> str:
    """The same for the answer that made these calls and for the request that brings their results."""
    said = [text_of(message) for message in messages if message["role"] == "user"]
    return digest(scope, said, [call.get("id") for call in tool_calls])
