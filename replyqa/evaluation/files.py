"""Reading text files a line at a time, so that one bad line costs only itself."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from replyqa.core.errors import InvalidInput

_UNDECODED = re.compile("[\udc80-\udcff]")  # A byte that the encoding has no letter for.
_HAS_NUL = "It holds a NUL character. Take that out. If most lines have one, the file is UTF-16: save it as UTF-8."


@dataclass(frozen=True)
class BadLine:
    number: int
    problem: str

    def __str__(self) -> str:
        return f"line {self.number}: {self.problem}"


def text_lines(source: IO[bytes], encoding: str) -> Iterator[str]:
    """Pass each line to `misread`: bytes that don't decode are kept, as surrogates, for it to find."""
    try:
        name = codecs.lookup(encoding).name
        text = io.TextIOWrapper(source, name, errors="surrogateescape")
    except LookupError:
        raise InvalidInput(f"There is no text encoding {encoding!r}.", field="encoding") from None
    try:
        # Files that were joined have a byte order mark at each seam.
        yield from (line.removeprefix("\ufeff") for line in text)
    except UnicodeError:
        raise InvalidInput(wrong_encoding(encoding)) from None


def misread(text: str, encoding: str) -> str:
    """Why this is not text, or nothing if it is."""
    if _UNDECODED.search(text):
        return wrong_encoding(encoding)
    return _HAS_NUL if "\x00" in text else ""


def wrong_encoding(encoding: str) -> str:
    return f"This is not {encoding} text. Save the file as UTF-8, or name its encoding, such as gb18030 or utf-16."


def json_lines(lines: Iterable[str], encoding: str) -> Iterator[tuple[int, Any] | BadLine]:
    for number, line in enumerate(lines, start=1):
        if number == 1 and line.strip() == "[":
            raise InvalidInput("This is one JSON array. Write each item on a line of its own, as `jq -c '.[]'` does.")
        if problem := misread(line, encoding):
            yield BadLine(number, problem)
        elif line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                where = f" at column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
                yield BadLine(number, f"Not valid JSON{where}. Write one whole object on each line.")
