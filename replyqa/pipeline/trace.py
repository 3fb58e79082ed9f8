"""What a turn did and how long each step took. A trace holds codes and figures, never anybody's words."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from replyqa.llm import ModelCall
from replyqa.pipeline.models import Turn

TRACE_FIELDS = ["trace", "model_calls", "model_milliseconds", "input_tokens", "output_tokens", "provider_error"]


@dataclass
class Step:
    name: str
    milliseconds: float = 0
    details: dict[str, Any] = field(default_factory=dict)
    calls: list[ModelCall] = field(default_factory=list)


@contextmanager
def traced(turn: Turn, name: str) -> Iterator[Step]:
    """Add a step to the turn in memory. Whoever commits the turn saves TRACE_FIELDS."""
    step, started = Step(name), time.perf_counter()
    try:
        yield step
    finally:
        step.milliseconds = round((time.perf_counter() - started) * 1000, 1)
        turn.trace.append(vars(step) | {"details": dict(step.details), "calls": list(map(asdict, step.calls))})
        for call in step.calls:
            turn.model_calls += 1
            turn.model_milliseconds += round(call.milliseconds)
            turn.input_tokens += call.input_tokens or 0
            turn.output_tokens += call.output_tokens or 0
