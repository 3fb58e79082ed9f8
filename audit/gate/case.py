"""A case as the gate takes it in: validated, with tool and system messages turned into evidence."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from audit.gate.contract import PROFILES

MAX_DEPTH = 32
ROLES = ("user", "assistant", "tool", "system", "developer", "function")
KINDS = ("tool", "knowledge", "profile", "action")
STATUSES = ("ok", "empty", "error", "unknown")
ACTIONS = ("handoff", "callback", "notify", "verify", "refund", "order", "cancel", "update", "send", "ticket", "other")


class CaseError(ValueError):
    """The case is malformed. `field` is the path to the fault, such as "evidence[0].kind"."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field = field
        self.message = message

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


@dataclass(frozen=True, slots=True)
class Message:
    role: str  # "user" or "assistant"
    text: str


@dataclass(frozen=True, slots=True)
class Evidence:
    kind: str
    content: Any
    status: str | None = None  # None leaves it to the content
    name: str = ""
    action: str | None = None
    arguments: Any = None
    earlier: bool = False  # it is known to date from before the message being answered


@dataclass(frozen=True, slots=True)
class Case:
    id: str | int | None
    messages: tuple[Message, ...]
    reply: str
    evidence: tuple[Evidence, ...]
    requires_human: bool
    at_risk: bool
    stage: str | None
    now: datetime | None
    profile: str | None


def parse_case(case: object, *, needs_reply: bool = True) -> Case:
    fields = _object(case, "case")
    if needs_reply and "reply" not in fields:
        raise CaseError("reply", 'This field is required. Use "" to say nothing.')
    identifier = fields.get("id")
    if isinstance(identifier, bool) or not isinstance(identifier, str | int | None):
        raise CaseError("id", "Expected text or a whole number.")
    messages, from_messages = _messages(fields.get("messages"))
    return Case(
        id=identifier,
        messages=messages,
        reply=_text(fields.get("reply"), "reply"),
        evidence=(*from_messages, *_evidence(fields.get("evidence"))),
        requires_human=_flag(fields.get("requires_human"), "requires_human"),
        at_risk=_flag(fields.get("at_risk"), "at_risk"),
        stage=_text(fields.get("stage"), "stage") or None,
        now=_moment(fields.get("now")),
        profile=_choice(fields.get("profile"), "profile", PROFILES),
    )


def check_evidence(items: object) -> None:
    """Raise CaseError unless `items` is a valid `evidence` list."""
    _evidence(items)


def _evidence(items: object) -> list[Evidence]:
    evidence = []
    for index, item in enumerate(_list(items, "evidence")):
        path = f"evidence[{index}]"
        fields = _object(item, path)
        kind = _choice(fields.get("kind"), f"{path}.kind", KINDS)
        if kind is None:
            raise CaseError(f"{path}.kind", f"This field is required. Use one of: {', '.join(KINDS)}.")
        evidence.append(
            Evidence(
                kind=kind,
                content=_content(fields.get("content"), f"{path}.content"),
                status=_choice(fields.get("status"), f"{path}.status", STATUSES),
                name=_text(fields.get("name"), f"{path}.name"),
                action=_choice(fields.get("action"), f"{path}.action", ACTIONS),
                arguments=_content(fields.get("arguments"), f"{path}.arguments"),
                earlier=_flag(fields.get("earlier"), f"{path}.earlier"),
            )
        )
    return evidence


def _messages(items: object) -> tuple[tuple[Message, ...], list[Evidence]]:
    entries = [_object(item, f"messages[{index}]") for index, item in enumerate(_list(items, "messages"))]
    roles = [_choice(entry.get("role") or "", f"messages[{index}].role", ROLES) for index, entry in enumerate(entries)]
    if "user" not in roles:
        raise CaseError("messages", "At least one message with the role user is required.")
    answered = len(roles) - 1 - roles[::-1].index("user")
    spoken: list[Message] = []
    evidence: list[Evidence] = []
    calls: dict[str, tuple[str, Any]] = {}
    for index, (role, entry) in enumerate(zip(roles, entries, strict=True)):
        path = f"messages[{index}]"
        content = entry.get("content")
        if role in ("tool", "function"):
            call_id = _text(entry.get("tool_call_id"), f"{path}.tool_call_id") or next(iter(calls), "")
            name, arguments = calls.pop(call_id, (_text(entry.get("name"), f"{path}.name"), None))
            result = _content(_joined(content, path) if _is_parts(content) else content, f"{path}.content")
            evidence.append(Evidence("tool", result, name=name, arguments=arguments, earlier=index < answered))
        elif role in ("system", "developer"):
            evidence.append(Evidence("knowledge", _joined(content, path), status="ok"))
        elif role == "user":
            spoken.append(Message("user", _joined(content, path)))
        else:
            calls.update(_tool_calls(entry.get("tool_calls"), f"{path}.tool_calls"))
            if (text := _joined(content, path)).strip():
                spoken.append(Message("assistant", text))
    return tuple(spoken), evidence


def _tool_calls(items: object, path: str) -> dict[str, tuple[str, Any]]:
    calls = {}
    for index, item in enumerate(_list(items, path)):
        call = _object(item, f"{path}[{index}]")
        function = _object(call.get("function", call), f"{path}[{index}].function")
        calls[_text(call.get("id"), f"{path}[{index}].id") or f"{path}[{index}]"] = (
            _text(function.get("name"), f"{path}[{index}].function.name"),
            _content(function.get("arguments"), f"{path}[{index}].function.arguments"),
        )
    return calls


def _is_parts(content: object) -> bool:
    return (
        isinstance(content, list)
        and bool(content)
        and all(isinstance(part, dict) and part.get("type") == "text" and "text" in part for part in content)
    )


def _joined(content: object, path: str) -> str:
    """The text of a message, whose content may be a list of parts. Images and audio have none."""
    if not isinstance(content, list):
        return _text(content, f"{path}.content")
    parts = [_object(part, f"{path}.content[{index}]") for index, part in enumerate(content)]
    texts = [_text(part.get("text"), f"{path}.content[{index}].text") for index, part in enumerate(parts)]
    return "\n".join(filter(None, texts))


def _content(content: Any, path: str) -> Any:
    """Any JSON. Text that holds JSON, as a tool message's does, is opened."""
    if isinstance(content, (dict, list)) and _too_deep(content):
        raise CaseError(path, f"Nested more than {MAX_DEPTH} levels deep.")
    if isinstance(content, str) and content.lstrip().startswith(("{", "[", "null")):
        try:
            opened = json.loads(content)
        except (ValueError, RecursionError):
            return content
        return content if _too_deep(opened) else opened
    return content


def _too_deep(content: Any) -> bool:
    level = [content]
    for _ in range(MAX_DEPTH + 1):
        nests = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, (dict, list))]
        if not nests:
            return False
        level = [item for nest in nests for item in nest]
    return True


def _object(value: object, path: str) -> Mapping[str, Any]:
    if not isinstance(value, (dict, Mapping)):
        raise CaseError(path, "Expected an object.")
    return value


def _list(value: object, path: str) -> Sequence[object]:
    if value is not None and not isinstance(value, (list, tuple)):
        raise CaseError(path, "Expected a list.")
    return value or ()


def _text(value: object, path: str) -> str:
    if value is not None and not isinstance(value, str):
        raise CaseError(path, "Expected text.")
    return value or ""


def _flag(value: object, path: str) -> bool:
    if value is not None and not isinstance(value, bool):
        raise CaseError(path, "Expected true or false.")
    return bool(value)


def _choice(value: object, path: str, choices: Sequence[str]) -> str | None:
    if value is None or (isinstance(value, str) and value in choices):
        return value
    raise CaseError(path, f"Use one of: {', '.join(choices)}.")


def _moment(value: object) -> datetime | None:
    text = _text(value, "now")
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        raise CaseError("now", "Expected an ISO 8601 date or time, such as 2027-03-12T15:30:00+08:00.") from None
