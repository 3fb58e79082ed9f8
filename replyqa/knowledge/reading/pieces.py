"""What the readers are told, and what they give back."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from replyqa.core.errors import InvalidInput
from replyqa.knowledge.models import NAME_CHARACTERS

MOST_ENTRIES = 50_000
MOST_COLUMNS = 200
DECIMAL_MARKS = ("point", "comma")


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    header_row: int | None = None  # Counted from 1. None finds it.
    decimal_mark: str = ""  # One of DECIMAL_MARKS. Empty tells it from the file, or asks.


@dataclass(frozen=True)
class Piece:
    """What becomes one entry."""

    title: str
    text: str
    record: list[tuple[str, str]] = field(default_factory=list)
    place: str = ""  # Where a row stands, for messages.


def title_of(headings: Iterable[str]) -> str:
    """The nearest headings say the most, so a title that is too long loses its beginning."""
    parts = list(dict.fromkeys(filter(None, headings)))
    while len(parts) > 1 and len(" / ".join(parts)) > NAME_CHARACTERS:
        del parts[0]
    return Truncator(" / ".join(parts)).chars(NAME_CHARACTERS)


def unreadable(problem: str, *, field: str = "file") -> InvalidInput:
    return InvalidInput(problem, field=field, code="unreadable_file")


def too_many_entries() -> InvalidInput:
    return unreadable(_("A file may give at most %d entries. Split it.") % MOST_ENTRIES)
