"""Keeping identifiers from a provider: placeholders go out, and what they stand for is put back in the answer."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from safety import deidentify

Json = dict[str, Any]

# Where the two wire APIs and embeddings carry words. Ids, names and schemas must arrive as they are.
WORDS = frozenset({"content", "text", "input", "output", "instructions", "reasoning_content", "user"})
NOTE = (
    "Personal details appear as placeholders: a kind and a number in square brackets. Treat each as the real value, "
    "and copy it exactly where you need the value."
)
# Models drop the brackets, or swap them for those of their own script.
PLACEHOLDER = re.compile(rf"[\[【［]?((?:{'|'.join(deidentify.KINDS)})_[0-9]+)[\]】］]?", re.IGNORECASE)


class Masked:
    """One request. The same value gets the same placeholder all through it."""

    def __init__(self, body: Json) -> None:
        # A placeholder that a customer typed must not come back as somebody's number.
        self._taken = {name.lower() for name in PLACEHOLDER.findall(json.dumps(body, ensure_ascii=False))}
        self._names: dict[str, str] = {}
        said = {name: self._hidden(body[name], name) for name in ("messages", *WORDS) if name in body}
        self.body = body | said
        messages = said.get("messages") or said.get("input")
        if self._names and isinstance(messages, list) and isinstance(messages[0], dict):
            _add_note(messages)

    def restored(self, answer: Json) -> Json:
        values = {name: value for value, name in self._names.items()}
        restored: Json = _mapped(answer, lambda text: PLACEHOLDER.sub(lambda m: values.get(m[1].lower(), m[0]), text))
        return restored

    def _hidden(self, node: Any, key: str) -> Any:
        if isinstance(node, dict):
            return {name: self._hidden(value, name) for name, value in node.items()}
        if isinstance(node, list):
            return [self._hidden(item, key) for item in node]
        if key == "arguments" and isinstance(node, str):
            with suppress(ValueError):  # They must stay JSON, also where an identifier is a number.
                return json.dumps(deidentify.masked(json.loads(node), self._text), ensure_ascii=False)
        return self._text(node) if isinstance(node, str) and key in (*WORDS, "arguments") else node

    def _text(self, text: str) -> str:
        return deidentify.replace(text, self._placeholder)

    def _placeholder(self, kind: str, value: str) -> str:
        if value not in self._names:
            self._names[value] = next(name for number in count(1) if (name := f"{kind}_{number}") not in self._taken)
            self._taken.add(self._names[value])
        return f"[{self._names[value]}]"


def _add_note(messages: list[Json]) -> None:
    """Some chat templates allow only one system message."""
    first = messages[0]
    if first.get("role") in ("system", "developer") and isinstance(first.get("content"), str):
        first["content"] += f"\n\n{NOTE}"
    else:
        messages.insert(0, {"role": "system", "content": NOTE})


def _mapped(node: Any, change: Callable[[str], str]) -> Any:
    if isinstance(node, dict):
        return {name: _mapped(value, change) for name, value in node.items()}
    if isinstance(node, list):
        return [_mapped(item, change) for item in node]
    return change(node) if isinstance(node, str) else node
