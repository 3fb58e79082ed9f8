"""Loads the data files. Each folder here is a language, and lists of the same name are joined across languages."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
_SEPARATOR = re.compile(r"[,\n]")


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _read(path: Path) -> dict[str, str]:
    return dict(_flatten(tomllib.loads(path.read_text(encoding="utf-8"))))


def read_lists(*topics: str) -> dict[str, list[str]]:
    """The entries of every list in the files of these names. The list `b` of table `[a]` is named `a.b`."""
    lists: dict[str, list[str]] = defaultdict(list)
    for topic in topics:
        for path in sorted(_FOLDER.glob(f"*/{topic}.toml")):
            for name, entries in _read(path).items():
                lists[name].extend(filter(None, map(str.strip, _SEPARATOR.split(entries))))
    return dict(lists)


def read_translations() -> dict[str, list[str]]:
    """For each English word, a list of the words for it in other languages."""
    lists: dict[str, list[str]] = defaultdict(list)
    for word, *translations in (entry.split() for entries in read_lists("english").values() for entry in entries):
        lists[f"english.{word}"] += translations
    return dict(lists)


def read_notes() -> dict[str, dict[str, str]]:
    """The wording of notes, by language."""
    return {path.parent.name: _read(path) for path in _FOLDER.glob("*/notes.toml")}
