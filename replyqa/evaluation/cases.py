"""A data set as plain values: read, checked, scanned for identifiers, hashed and written."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import IO

from replyqa.core.errors import InvalidInput
from replyqa.evaluation.files import BadLine, json_lines, text_lines
from replyqa.evaluation.shapes import Json, kind_of, problems_of
from safety import deidentify

PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Cases:
    kind: str
    lines: Sequence[Json]


@dataclass(frozen=True)
class Sighting:
    """Where an identifier is. It leaves the identifier out, so that it can be printed and logged."""

    case_id: str
    field: str
    kind: str

    def __str__(self) -> str:
        return f"{self.case_id}, {self.field}: {self.kind}"


def cases_read(source: IO[bytes], *, encoding: str = "utf-8", kind: str = "") -> Cases:
    """All of a JSON Lines file or none of it. Without `kind`, the first line decides it."""
    lines: list[Json] = []
    problems: list[BadLine] = []
    first_seen: dict[str, int] = {}
    for entry in json_lines(text_lines(source, encoding), encoding):
        if isinstance(entry, BadLine):
            problems.append(entry)
            continue
        number, line = entry
        if not isinstance(line, dict):
            problems.append(BadLine(number, "Expected one object on each line."))
            continue
        kind = kind or kind_of(line)
        found = problems_of(line, kind) or _unstorable(line)
        if not found and (first := first_seen.setdefault(str(line["id"]), number)) != number:
            found = [f"id: {line['id']!r} is already on line {first}."]
        problems += [BadLine(number, problem) for problem in found]
        lines.append(line)
    if problems:
        raise InvalidInput(listed(problems))
    if not lines:
        raise InvalidInput("There are no cases in it.")
    return Cases(kind, lines)


def listed(problems: Sequence[object]) -> str:
    more = [f"… and {len(problems) - PROBLEMS_SHOWN} more."] if len(problems) > PROBLEMS_SHOWN else []
    return "\n".join([*map(str, problems[:PROBLEMS_SHOWN]), *more])


def cases_written(lines: Iterable[Json]) -> Iterator[str]:
    return (json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def content_hash(lines: Iterable[Json]) -> str:
    """SHA-256 of the content alone: the order of lines and keys, spacing and escapes make no difference."""
    canonical = sorted(json.dumps(line, ensure_ascii=False, sort_keys=True, separators=(",", ":")) for line in lines)
    return sha256("\n".join(canonical).encode()).hexdigest()


def identifiers_in(lines: Iterable[Json]) -> list[Sighting]:
    return [
        Sighting(deidentify.mask(str(line["id"])), deidentify.mask(path), found.kind)
        for line in lines
        for path, text in deidentify.texts_in(line, "")
        for found in deidentify.find(text)
    ]


def _unstorable(line: Json) -> list[str]:
    try:
        json.dumps(line, ensure_ascii=False, allow_nan=False).encode()
        has_nul = any("\x00" in path or "\x00" in text for path, text in deidentify.texts_in(line, ""))
    except UnicodeError:
        return ["It holds half of a character (a lone \\ud800 to \\udfff escape)."]
    except ValueError:
        return ["NaN and Infinity are not JSON."]
    except RecursionError:
        return ["It is nested too deeply."]
    return ["It holds a NUL character (\\u0000)."] if has_nul else []
