"""CSV and its kin, with whichever separator and decimal mark the spreadsheet's locale chose."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from django.utils.translation import gettext as _

from replyqa.knowledge.reading.cells import Grid, cells_plain
from replyqa.knowledge.reading.pieces import MOST_COLUMNS, MOST_ENTRIES, Options, Piece, too_many_entries, unreadable
from replyqa.knowledge.reading.tables import place_of, table_pieces

SEPARATORS = "\t;|,"  # The least likely to be part of a value comes first, and wins a tie.
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # Around a table that was copied from a chat.
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_AS_TEXT = re.compile(r'="(.*)"')  # How exports keep Excel from dropping a code's leading zeros.


def delimited_pieces(text: str, options: Options) -> Iterator[Piece]:
    text = _FENCE.sub("", text)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda one: _fit(text, one))
    grid = cells_plain(_grid(text, separator), decimal_mark=options.decimal_mark, separator=separator)
    return table_pieces(grid, header_row=options.header_row)


def _fit(text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    try:
        rows = list(islice(csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True), 100))
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0)


def _grid(text: str, separator: str) -> Grid:
    # Spaces may follow a closing quote. Without them the reader can be strict about a quote that is never closed.
    text = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    grid: Grid = []
    try:
        for row in reader:
            if any(row[MOST_COLUMNS:]):
                raise unreadable(_("A table may have at most %d columns.") % MOST_COLUMNS)
            grid.append([_AS_TEXT.sub(r"\1", cell.strip()) for cell in row[:MOST_COLUMNS]])
            if len(grid) > 2 * MOST_ENTRIES:
                if any(grid[-1]):
                    raise too_many_entries()
                grid.pop()  # Excel writes out every row that was ever formatted.
    except csv.Error:
        problem = _('%s has a quote that is not closed. Inside a quoted value, write a quote twice: "".')
        raise unreadable(problem % place_of(len(grid) + 1)) from None
    return grid
