"""Plain text, and cutting any prose into passages that are short enough to be about one thing."""

import re
from collections.abc import Iterable, Iterator

from replyqa.knowledge.reading.pieces import Piece, title_of

PASSAGE_BYTES = 900  # About 150 English words or 300 Chinese characters.
HEADING_BYTES = 120
_SENTENCE_END = re.compile(r"(?<=[。！？；])|(?<=[.!?])(?=\s+[^a-z0-9\s])")
_QUESTION = re.compile(r"(?:Q|Question|问|問|问题|問題)\s*\d*\s*[:：.、]", re.IGNORECASE)
_NUMBERING = re.compile(r"^\W*\d+[.、)）]\s*")


def text_pieces(text: str) -> Iterator[Piece]:
    """A paragraph is an entry. A question, or a short line that is no sentence, is the title of the next."""
    headings: list[str] = []
    for lines in _paragraphs(text):
        if _is_heading(lines[0]) and (len(lines) == 1 or _asks(lines[0])):
            heading, *lines = lines
            # Only the last two are kept as a title, so a list of short lines loses nothing.
            if len(headings) == 2:
                yield Piece("", headings.pop(0))
            headings.append(heading)
        if lines:
            yield from passages(title_of(headings), lines)
            headings = []
    yield from (Piece("", heading) for heading in headings)


def passages(title: str, lines: Iterable[str]) -> Iterator[Piece]:
    """Join lines while they fit. A list that is cut keeps the line that introduced it."""
    kept: list[str] = []
    lead = ""
    for line in lines:
        for part in _parts(line):
            if kept and kept != [lead] and _size([*kept, part]) > PASSAGE_BYTES:
                yield Piece(title, "\n".join(kept))
                kept = [lead] if lead and _is_item(part) else []
            kept.append(part)
            if not _is_item(part):
                lead = part if part.endswith((":", "：")) and _size([part]) < PASSAGE_BYTES / 3 else ""
    if kept:
        yield Piece(title, "\n".join(kept))


def _paragraphs(text: str) -> Iterator[list[str]]:
    lines: list[str] = []
    for line in (" ".join(line.split()) for line in [*text.splitlines(), ""]):
        if lines and (not line or _QUESTION.match(line)):
            yield lines
            lines = []
        if any(map(str.isalnum, line)):
            lines.append(line)


def _asks(line: str) -> bool:
    return line.endswith(("?", "？")) or bool(_QUESTION.match(line))


def _is_heading(line: str) -> bool:
    if _asks(line):
        return len(line) <= HEADING_BYTES and not re.search(r"(?:\bA|答)\s*[:：]", line)
    return _size([line]) <= HEADING_BYTES / 2 and not re.search(r"[\d。.!！,，]|[:：].", _NUMBERING.sub("", line))


def _is_item(line: str) -> bool:
    return bool(re.match(r"\s*(?:[-*•·]|\d+[.、)])", line))


def _parts(line: str) -> Iterator[str]:
    """The line, or if it is too long, runs of its sentences."""
    kept = ""
    for sentence in _SENTENCE_END.split(line):
        # Cut at a space where a sentence has no end, so that no word or number is halved.
        for part in re.findall(rf"(?s).{{1,{PASSAGE_BYTES}}}(?!\S)|.{{1,{PASSAGE_BYTES}}}", sentence):
            if kept and _size([kept, part]) > PASSAGE_BYTES:
                yield kept.strip()
                kept = ""
            kept += part
    if kept.strip():
        yield kept.rstrip()


def _size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) for line in lines)
