"""An xlsx workbook, read as it shows: merged cells filled, formats applied, hidden sheets and columns left out."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from defusedxml.ElementTree import iterparse
from django.utils.translation import gettext as _

from replyqa.knowledge.reading.cells import Grid, Number, cells_plain, cleaned
from replyqa.knowledge.reading.pieces import MOST_COLUMNS, MOST_ENTRIES, Options, Piece, too_many_entries, unreadable
from replyqa.knowledge.reading.tables import table_pieces

UNPACKED_BYTES = 100 * 2**20
MOST_CELLS = 2_000_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    SyntaxError,
    LookupError,
    ValueError,
    TypeError,
    OSError,
    RuntimeError,
    EOFError,
)
_UNNAMED_SHEET = re.compile(r"(?:sheet|工作表|tabelle|feuil|hoja) ?\d*", re.IGNORECASE)
_CURRENCY = re.compile(r"\[\$([^\]-]+)|(?<!\[)([$¥￥€£])")
_UNIT = re.compile(r'[0#] ?"([^"]+)"')


@dataclass
class Layout:
    """What the library's streaming reader passes over. Its full reader would build every cell that a range names."""

    merged: list[str] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)


def workbook_pieces(content: bytes, options: Options) -> Iterator[Piece]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions, which aren't read.
            sheets = _sheets(content)
    except _DAMAGE:
        problem = _("This is not an xlsx workbook, or it is damaged or has a password. Save it again as xlsx or CSV.")
        raise unreadable(problem) from None
    for name, grid in sheets.items():
        plain = cells_plain(grid, decimal_mark=options.decimal_mark, sheet=name)
        title = "" if _UNNAMED_SHEET.fullmatch(name) else name
        yield from table_pieces(plain, header_row=options.header_row, sheet=name, title=title)


def _sheets(content: bytes) -> dict[str, Grid]:
    import openpyxl  # It is slow to load, and most processes never import a workbook.

    # zipfile never unpacks more than a member declares, so the declared sizes are a true bound.
    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > UNPACKED_BYTES:
        raise unreadable(_("The workbook unpacks to more than %d MB. Split it.") % (UNPACKED_BYTES // 2**20))
    workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    sheets, room = {}, MOST_CELLS
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible" and (grid := _grid(sheet, room)):
            sheets[sheet.title] = grid
            room -= len(grid) * len(grid[0])
    return sheets


def _grid(sheet: Any, room: int) -> Grid:
    layout = _layout(sheet)
    sheet.reset_dimensions()  # Many programs write the sheet's size wrongly.
    rows: dict[int, list[str]] = {}
    width = 0
    for number, cells in enumerate(sheet.iter_rows()):
        row = [_shown(cell) for cell in cells[:MOST_COLUMNS]]
        if any(row):
            rows[number] = row
            width = max(width, max(column for column, cell in enumerate(row, 1) if cell))
        if (rows and number in rows and (number + 1) * width > room) or number > 2**20:
            raise too_many_entries()
    if max(rows, default=0) > 2 * MOST_ENTRIES:
        raise too_many_entries()
    grid = [(rows.get(number, []) + [""] * width)[:width] for number in range(max(rows, default=-1) + 1)]
    _merges_fill(grid, layout.merged)
    return [["" if column in layout.hidden_columns else cell for column, cell in enumerate(row)] for row in grid]


def _layout(sheet: Any) -> Layout:
    layout = Layout()
    with sheet._get_source() as source:
        for _event, element in iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "mergeCell":
                layout.merged.append(element.attrib["ref"])
            elif tag == "col" and element.get("hidden") in ("1", "true"):
                last = min(int(element.attrib["max"]), MOST_COLUMNS)
                layout.hidden_columns.update(range(max(int(element.attrib["min"]) - 1, 0), last))
            elif tag == "c" and len(element) and element[0].tag.endswith("}f") and _has_no_result(element):
                problem = _("Sheet “%(sheet)s”, cell %(cell)s: the formula has no result. Open and save the workbook.")
                raise unreadable(problem % {"sheet": sheet.title, "cell": element.get("r", "")})
            elif tag == "row":
                element.clear()
    return layout


def _has_no_result(cell: Any) -> bool:
    return cell.get("t") != "str" and not cell.findtext("{*}v")


def _merges_fill(grid: Grid, merged: list[str]) -> None:
    from openpyxl.worksheet.cell_range import CellRange

    room = MOST_CELLS
    for area in map(CellRange, merged):
        rows, columns = grid[area.min_row - 1 : area.max_row], slice(area.min_col - 1, area.max_col)
        first = rows[0][columns] if rows else []
        if (room := room - len(rows) * len(first)) < 0:
            raise ValueError("The merged ranges overlap.")
        for row in rows:
            row[columns] = first[:1] * len(first)


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time.min else value.isoformat(" ", "minutes")
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, timedelta):
        return "{}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if isinstance(value, int | float):
        return Number(_number(Decimal(f"{value:.15g}"), cell.number_format.partition(";")[0]))
    return cleaned(str(value).replace("_x000D_", "")).strip()


def _number(number: Decimal, form: str) -> str:
    """A cell that shows 15% holds 0.15, and one that shows ¥329.00 may hold 328.996."""
    if re.fullmatch("00+", form) and number == int(number):
        return str(int(number)).zfill(len(form))
    percent = "%" if "%" in re.sub(r'"[^"]*"|\\.', "", form) else ""
    number *= 100 if percent else 1
    if (places := re.search(r"\.([0#]+)(?![0#E])", form)) and abs(number) < 10**12:
        number = number.quantize(Decimal(10) ** -min(max(len(places[1]), 2), 12), ROUND_HALF_UP)
    currency, unit = _CURRENCY.search(form), _UNIT.search(form)
    before = (currency[1] or currency[2]) if currency else ""
    return f"{before}{number.normalize():f}{percent}{unit[1] if unit and not currency else ''}"
