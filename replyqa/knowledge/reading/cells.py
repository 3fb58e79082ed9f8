"""A sheet's cells in the one spelling that the gate reads, whatever the locale and the program that saved them."""

import re
import unicodedata
from decimal import Decimal

from django.utils.translation import gettext as _

from replyqa.knowledge.reading.dates import year_first
from replyqa.knowledge.reading.pieces import unreadable
from replyqa.knowledge.reading.tables import place_of

Grid = list[list[str]]

_NOT_TEXT = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\u200b\ud800-\udfff]")
_ERROR = re.compile(r"#(?:N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)|NaN")
_EXPONENT = re.compile(r"-?\d\.\d{1,15}E[+-]\d\d")
_AMOUNT = re.compile(r"([^\d.,]{0,4})(\d[\d.,' \u202f]*\d)( ?[^\d.,]{0,6})")
_WITH_COMMA = re.compile(r"\d{1,3}(?:[.' \u202f]\d{3})+,\d+|\d+,(?:\d{1,2}|\d{4,})|0,\d+|\d{1,3}(?:\.\d{3}){2,}")
_WITH_POINT = re.compile(r"\d{1,3}(?:[,' \u202f]\d{3})+\.\d+|\d+\.(?:\d{1,2}|\d{4,})|0\.\d+|\d{1,3}(?:,\d{3}){2,}")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SPACED = re.compile(r"[1-9]\d{0,2}(?:[ \u202f]\d{3}){1,2}")
_YEAR_LAST = re.compile(r"\d\d?([-/])\d\d?\1(?:19|20)\d\d|\d\d\.\d\d\.(?:19|20)\d\d")


class Number(str):
    """A cell that a workbook stored as a number, so that no locale has touched it."""


def cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", _NOT_TEXT.sub("", re.sub(r"\r+\n|\r", "\n", text))).replace("\xa0", " ")


def cells_plain(grid: Grid, *, decimal_mark: str, separator: str = "", sheet: str = "") -> Grid:
    with_comma = (decimal_mark or _decimal_mark(grid, separator, sheet)) == "comma"
    dates = year_first(cell for row in grid for cell in row if _YEAR_LAST.fullmatch(cell))
    return [
        [dates.get(cell) or _plain(cell, with_comma, number, sheet) for cell in row]
        for number, row in enumerate(grid, 1)
    ]


def _decimal_mark(grid: Grid, separator: str, sheet: str) -> str:
    """Semicolons are how a locale with decimal commas saves CSV, so there 1.299 and 1,299 can't be taken on trust."""
    typed = ((number, cell) for number, row in enumerate(grid, 1) for cell in row if not isinstance(cell, Number))
    amounts = [(number, found[2]) for number, cell in typed if (found := _AMOUNT.fullmatch(cell))]
    commas, points, either = (
        [amount for amount in amounts if form.fullmatch(amount[1])] for form in (_WITH_COMMA, _WITH_POINT, _EITHER)
    )
    if separator in (";", "\t") and commas and not points:
        return "comma"
    if doubtful := commas or (either if separator == ";" and not points else []):
        row, value = doubtful[0]
        problem = _("%(place)s: “%(value)s” can be read two ways. Say whether the decimal mark is a point or a comma.")
        raise unreadable(problem % {"place": place_of(row, sheet), "value": value}, field="decimal_mark")
    return "point"


def _plain(cell: str, with_comma: bool, row: int, sheet: str) -> str:
    if not cell or isinstance(cell, Number):
        return cell
    if _ERROR.fullmatch(cell):  # #N/A is no price.
        return ""
    if _EXPONENT.fullmatch(cell):
        if Decimal(cell).adjusted() > 10:
            problem = _("%(place)s: “%(value)s” is a long number that lost its digits. Format its column as text.")
            raise unreadable(problem % {"place": place_of(row, sheet), "value": cell})
        return f"{Decimal(cell).normalize():f}"
    found = _AMOUNT.fullmatch(cell) if with_comma else None
    if found and any(form.fullmatch(found[2]) for form in (_WITH_COMMA, _EITHER, _SPACED)):
        return found[1] + re.sub(r"[^\d,]", "", found[2]).replace(",", ".") + found[3]
    return cell
