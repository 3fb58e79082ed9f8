"""Logs as JSON lines. They name the turn, and hold nobody's words."""

import json
import logging
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

# Django logs the path of a request that fails, and a channel's callback URL can be its only secret.
CALLBACK_ID = re.compile(r"(?<=/channels/)[0-9a-f-]{36}")

_turn: ContextVar[str | None] = ContextVar("turn", default=None)


@contextmanager
def logging_turn(turn_id: object) -> Iterator[None]:
    token = _turn.set(str(turn_id))
    try:
        yield
    finally:
        _turn.reset(token)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": CALLBACK_ID.sub("…", record.getMessage()),
            "turn": _turn.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Where it happened, but not what it said: exceptions quote the values that they choked on.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps({name: value for name, value in line.items() if value is not None})
