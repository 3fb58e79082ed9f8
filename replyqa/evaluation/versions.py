"""Other settings for an agent: reading them, and how they differ."""

import json
from dataclasses import dataclass
from difflib import unified_diff
from typing import Any

from replyqa.configuration.documents import Document
from replyqa.configuration.presets import preset
from replyqa.core.errors import InvalidInput
from replyqa.core.toml import toml_read


@dataclass(frozen=True)
class Difference:
    setting: str
    lines: list[tuple[str, str]]  # Each with its sign: "-", "+" or " ".


def changes_parsed(text: str, *, slug: str) -> Document:
    """Settings in TOML: bare, or this agent's table in a file for `replyqa agents load`."""
    settings = toml_read(text, field="changes")
    if "agent" in settings:
        tables = settings["agent"] if isinstance(settings["agent"], list) else [settings["agent"]]
        own = [table for table in tables if isinstance(table, dict) and table.get("slug", slug) == slug]
        if not own:
            raise InvalidInput(f"It has no [[agent]] table for {slug}.", field="changes")
        settings = own[0]
    return preset(settings.pop("preset")) | settings if "preset" in settings else settings


def differences(before: Document, after: Document) -> list[Difference]:
    return [
        Difference(name, _compared(_lines(before.get(name)), _lines(after.get(name))))
        for name in before | after
        if _lines(before.get(name)) != _lines(after.get(name))
    ]


def _compared(before: list[str], after: list[str]) -> list[tuple[str, str]]:
    hunks = list(unified_diff(before, after, n=2, lineterm=""))[3:]
    return [(" ", "…") if line.startswith("@@") else (line[0], line[1:]) for line in hunks]


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name} = {_json(value[name])}" for name in sorted(value)]
    if isinstance(value, list):
        return [item if isinstance(item, str) else _json(item) for item in value]
    return value.splitlines() if isinstance(value, str) else [] if value is None else [_json(value)]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
