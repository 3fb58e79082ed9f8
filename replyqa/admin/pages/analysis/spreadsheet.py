"""CSV that Excel opens rightly, and in which no cell can become a formula."""

import csv
import io
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from django.http import FileResponse
from django.utils import timezone

from replyqa.admin.pages.analysis.cells import Cell

# Excel splits lines at semicolons in some countries, and at tabs, whatever the quotes say. So these start a cell too.
CELL_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"\x00-\x1f\u200b-\u200f\ufeff]*+(.))", re.DOTALL)
# What Excel would read as a number or a date, dropping leading zeros or all but 15 digits of an id.
NUMBER_LIKE = re.compile(r"[\d\s.,:/eE%-]*\d[\d\s.,:/eE%-]*")
CELL_CHARACTERS = 32_767


def csv_response(name: str, headings: Sequence[Any], rows: Iterable[Sequence[Cell]]) -> FileResponse:
    # Written out before the view returns: a streamed answer would lose the user's language and time zone.
    # The byte order mark is how Excel knows that it is UTF-8.
    text = io.TextIOWrapper(tempfile.TemporaryFile(), encoding="utf-8-sig", newline="")  # noqa: SIM115
    writer = csv.writer(text)
    writer.writerow(headings)
    writer.writerows(
        [cell.value if cell.kind == "figure" else as_text(str(cell.value)) for cell in row] for row in rows
    )
    file = text.detach()
    file.seek(0)
    filename = f"{name.replace('_', '-')}-{timezone.localdate()}.csv"
    return FileResponse(file, as_attachment=True, filename=filename, content_type="text/csv; charset=utf-8")


def as_text(value: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would calculate or convert."""
    if NUMBER_LIKE.fullmatch(value[:40]) and len(value) <= 40:
        return f"'{value}"
    return CELL_START.sub(_apostrophe, value)[:CELL_CHARACTERS]


def _apostrophe(start: re.Match[str]) -> str:
    return "'" if unicodedata.normalize("NFKC", start[1]) in ("=", "+", "-", "@") else ""
