from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]  # Not from shapes.py, whose validators would take memory in every process that judges.


@dataclass(frozen=True)
class Log:
    """One logged conversation, in OpenAI chat format."""

    name: str
    messages: Sequence[Json]
    lines: Sequence[int]  # Where in the file each message is.
    evidence: Sequence[Json] = ()
    now: str | None = None
    requires_human: bool | None = None  # None: the log does not say whether the last reply went to a person.
    declares_tools: bool = False  # So a missing call means that none was made.
    last_only: bool = False  # The line is one call to a model, whose history other lines have already given.
