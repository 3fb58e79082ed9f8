"""Rows of cells into records, as people lay a sheet out: a title and notes above the header, gaps, sections."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple

from django.utils.translation import gettext as _

from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.knowledge.reading.dates import is_serial_date
from replyqa.knowledge.reading.pieces import MOST_COLUMNS, Piece, title_of, unreadable
from replyqa.knowledge.reading.prose import passages

ROWS_ABOVE_HEADER = 30
_VALUE = re.compile(r"[^\w]*(?:[A-Z]{3} ?)?\d[\d\W年月日T]*(?:元|[A-Z]{3})?")  # A number, an amount or a date.
_UNIT = re.compile(r"[(（\[].{1,12}[)）\]]|[-$¥￥€£%]|元|件|个|天|USD|CNY|RMB|EUR|GBP|kg|g|cm|mm|m|pcs|days")


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def said(self) -> list[str]:
        """Its different texts. A merged cell fills several columns with one."""
        return list(dict.fromkeys(filter(None, self.cells)))

    @property
    def filled(self) -> set[int]:
        return {column for column, cell in enumerate(self.cells) if cell}

    @property
    def has_values(self) -> bool:
        return any(_VALUE.fullmatch(cell) for cell in self.cells)


def table_pieces(
    grid: Sequence[Sequence[str]], *, header_row: int | None, sheet: str = "", title: str = ""
) -> Iterator[Piece]:
    rows = [Row(number, [cell.strip() for cell in cells]) for number, cells in enumerate(grid, 1)]
    rows = [row for row in rows if row.said]
    if all(len(row.said) == 1 for row in rows) and header_row is None:
        yield from (piece for row in rows for piece in passages(title_of([title]), row.said))
        return
    start = _header_index(rows, header_row, sheet)
    above, header, body = _header(rows[:start], rows[start], rows[start + 1 :])
    notes = [" ".join(row.said) for row in above]
    headings = [title, *notes[:1]]
    yield from passages(title_of(headings), notes[1:])  # "Prices include tax" is knowledge too.
    section = ""
    for row, following in zip_longest(body, body[1:]):
        if _is_header(row, header):
            header = row
        elif len(row.said) == 1 and following and (len(row.filled) > 2 or _is_header(following, header)):
            section = row.said[0]
            yield Piece(title_of(headings), section)
        elif len(row.said) == 1 and len(row.filled) != 2:
            yield from passages(title_of(headings), row.said)
        else:
            _check_width(row, header, sheet)
            names = column_names([name for name, _cell in zip_longest(header.cells, row.cells, fillvalue="")])
            yield record_piece(title_of([*headings, section]), names, row.cells, row=row.number, sheet=sheet)


def column_names(header: Sequence[str]) -> list[str]:
    """A name of its own for each column, so that no value hides another."""
    seen: Counter[str] = Counter()
    names = []
    for cell in header:
        name = " ".join(cell.split()) or "-"
        seen[name] += 1
        names.append(name if seen[name] == 1 else name + "'" * (seen[name] - 1))
    return names


def record_piece(title: str, names: Sequence[str], cells: Sequence[str], *, row: int, sheet: str = "") -> Piece:
    record = [(name, cell) for name, cell in zip(names, cells, strict=False) if cell]
    text, place = "; ".join(f"{name}: {cell}" for name, cell in record), place_of(row, sheet)
    if len(text) > MESSAGE_CHARACTERS:
        problem = _("%(place)s has more than %(limit)d characters. Split it.")
        raise unreadable(problem % {"place": place, "limit": MESSAGE_CHARACTERS})
    if serial := next((cell for name, cell in record if is_serial_date(name, cell)), None):
        problem = _("%(place)s: “%(value)s” looks like a date that lost its format. Format it as one, or add its unit.")
        raise unreadable(problem % {"place": place, "value": serial})
    return Piece(title, text, record, place)


def place_of(row: int, sheet: str = "") -> str:
    return _("Sheet “%(sheet)s”, row %(row)d") % {"sheet": sheet, "row": row} if sheet else _("Row %d") % row


def _header_index(rows: Sequence[Row], header_row: int | None, sheet: str) -> int:
    if header_row is not None:
        if header_row not in (numbers := [row.number for row in rows]):
            raise unreadable(_("%s is empty.") % place_of(header_row, sheet), field="header_row")
        return numbers.index(header_row)
    top = rows[: 2 * ROWS_ABOVE_HEADER]
    widths = [len(row.filled) for row in top if len(row.said) > 1] or [2]
    usual = sorted(widths)[len(widths) // 2]
    # One cell may be missing: the corner of a table that has names down its side.
    wide = [
        index
        for index, row in enumerate(top)
        if len(row.said) > 1 and len(row.filled) >= usual - (usual > 3 or not row.cells[0])
    ]
    for index in wide:
        if not _is_note(rows, index):
            if rows[index].has_values:
                break
            return index
    place = place_of(rows[wide[0] if wide else 0].number, sheet)
    problem = _("%s holds values, not the names of columns. Add a header above it, or say which row is the header.")
    raise unreadable(problem % place, field="header_row")


def _is_note(rows: Sequence[Row], index: int) -> bool:
    """Such as "Exported:, 2027-01-31", above a table that is no wider."""
    row, below = rows[index], rows[index + 1 : index + 3]
    if row.said[0].endswith((":", "：")) and len(row.said) == 2:
        return True
    return row.has_values and len(below) == 2 and below[0].number > row.number + 1 and not below[0].has_values


def _header(above: list[Row], header: Row, body: list[Row]) -> tuple[list[Row], Row, list[Row]]:
    """Join a header of two rows: "Price" merged over "Retail" and "Trade", or standing over its unit."""
    if above and len(above[-1].said) > 1 and len(header.said) < len(header.filled):
        # CSV has no merged cells, so a group's name stands only over the first of its columns.
        groups: Iterator[str] = accumulate(above[-1].cells, lambda left, cell: cell or left)
        above, header = above[:-1], _joined(Row(header.number, list(groups)), header)
    if len(body) > 1 and (_divides(body[0], header, body[1]) or all(map(_UNIT.fullmatch, body[0].said))):
        header, body = _joined(header, body[0]), body[1:]
    return above, header, body


def _divides(row: Row, header: Row, following: Row) -> bool:
    """Whether the row names the parts of the header's merged cells, and is no first row of data."""
    if len(header.said) == len(header.filled) or len(row.said) < 2 or row.has_values:
        return False
    under = [name for name, cell in zip(header.cells, row.cells, strict=False) if cell not in ("", name)]
    return following.has_values or all(header.cells.count(name) > 1 for name in under)


def _joined(upper: Row, lower: Row) -> Row:
    pairs = zip_longest(upper.cells, lower.cells, fillvalue="")
    return Row(upper.number, [" ".join(dict.fromkeys(pair)).strip(" -") for pair in pairs])


def _is_header(row: Row, header: Row) -> bool:
    """The header again, or that of another table below: no row of data repeats the name of its own column."""
    repeated = sum(bool(cell) and cell == name for cell, name in zip(row.cells, header.cells, strict=False))
    return len(row.said) > 1 and repeated > 0 and not row.has_values


def _check_width(row: Row, header: Row, sheet: str) -> None:
    if max(row.filled) >= min(len(header.cells), MOST_COLUMNS):
        problem = _("%s has more cells than the header. Put quotes around a value that has the separator in it.")
        raise unreadable(problem % place_of(row.number, sheet))
