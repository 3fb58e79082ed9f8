"""Logs as JSON Lines: a conversation on each line, or one call to a model."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from audit import gate
from audit.gate.case import parse_case
from replyqa.evaluation.files import BadLine, json_lines
from replyqa.evaluation.transcripts.log import Json, Log

NAMES = ("conversation", "conversation_id", "session_id", "id")
LAST_TIMESTAMP = 2**33


def json_logs(lines: Iterable[str], encoding: str) -> Iterator[Log | BadLine]:
    for entry in json_lines(lines, encoding):
        if isinstance(entry, BadLine):
            yield entry
            continue
        try:
            yield _log(*entry)
        except gate.CaseError as error:
            yield BadLine(entry[0], str(error))


def _log(number: int, line: Any) -> Log:
    line = {"messages": line} if isinstance(line, list) else line
    if not isinstance(line, dict):
        raise gate.CaseError("messages", "Expected an object that holds a list of messages.")
    request = line["request"] if isinstance(line.get("request"), dict) else line
    if not isinstance(request.get("messages"), list):
        raise gate.CaseError("messages", "Expected a list of messages.")
    answer = _answer(line)
    messages = [*request["messages"], *answer]
    given = {name: line[name] for name in ("evidence", "requires_human") if line.get(name) is not None}
    given["now"] = line.get("now") or _created(line)
    # The added message lets through a conversation in which the customer never spoke.
    parse_case({"messages": [*messages, {"role": "user"}], **given}, needs_reply=False)
    return Log(
        name=next((str(line[name]) for name in NAMES if isinstance(line.get(name), str | int)), ""),
        messages=messages,
        lines=[number] * len(messages),
        declares_tools=bool(request.get("tools") or request.get("functions")),
        last_only=bool(answer),
        **given,
    )


def _answer(line: Json) -> list[Json]:
    """The reply, where the line keeps it apart from the messages."""
    answer = next((line[name] for name in ("reply", "response") if line.get(name) is not None), line)
    if isinstance(answer, str):
        return [{"role": "assistant", "content": answer}]
    match answer:
        case {"choices": [{"message": dict(message)}, *_]}:
            return [{"role": "assistant"} | message]
        case _ if answer is not line:
            raise gate.CaseError("response", "Expected text, or a chat completion with `choices`.")
    return []


def _created(line: Json) -> str | None:
    response = line.get("response")
    created = (response if isinstance(response, dict) else line).get("created")
    known = isinstance(created, int) and 0 < created < LAST_TIMESTAMP
    return datetime.fromtimestamp(created, UTC).isoformat() if known and created else None
