"""Where a call goes, and what comes back from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

WIRE_APIS = ("chat_completions", "responses")
OUTPUT_METHODS = ("function_calling", "json_schema", "json_mode")


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(default="", repr=False)
    model: str = ""
    wire_api: str = "chat_completions"
    reasoning_effort: str = ""
    temperature: float | None = 0  # None leaves it out of the request
    extra_body: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    timeout: float = 30  # one deadline for every method tried; a backup has its own
    output_method: str = ""  # empty: try each in turn
    embedding_model: str = ""
    mask_identifiers: bool = False  # then its backup masks too
    trusted: bool = True  # False for a contact's own provider, which may not be a private address
    name: str = ""
    backup: "Endpoint | None" = None

    def __post_init__(self) -> None:
        if self.wire_api not in WIRE_APIS:
            raise ValueError(f"The wire API must be one of {', '.join(WIRE_APIS)}.")
        if self.output_method and self.output_method not in OUTPUT_METHODS:
            raise ValueError(f"The output method must be empty or one of {', '.join(OUTPUT_METHODS)}.")


@dataclass
class ModelCall:
    """One attempt. `error` is a `ModelError` kind, "cancelled", or empty when its answer was used."""

    model: str
    method: str
    milliseconds: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""
    provider: str = ""  # the endpoint's name, which tells a backup's attempts from the first endpoint's


@dataclass(frozen=True)
class Answer:
    """A model's message in the Chat Completions shape, whichever wire API carried it."""

    text: str  # without the model's reasoning
    tool_calls: list[dict[str, Any]]
    finish_reason: str  # "stop", "tool_calls" or "length"
    usage: dict[str, Any]  # always has prompt_tokens, completion_tokens and total_tokens
    raw_message: dict[str, Any]  # to send back in a tool loop: it keeps the reasoning fields that some providers need
