"""Dates as spreadsheets save them: in their locale's order, or as a bare count of days."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from time import strptime

# 01/02/2027 is January to some and February to others.
_ORDERS = ("%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
_NAMES_A_DAY = re.compile(
    r"(?:\b(?:date|until|deadline|expiry|expires|expiration|valid (?:from|to|through))|日期|日|期至|有效期|时间|時間)$",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"4\d{4}(?:\.\d+)?")  # Excel counts days from 1900, so these are the years 2009 to 2036.


def year_first(cells: Iterable[str]) -> dict[str, str]:
    """The dates in ISO form, if only one order of day and month fits all that are dates."""
    distinct = set(cells)
    readings = [_read(distinct, order) for order in _ORDERS]
    dates = {cell for reading in readings for cell in reading}
    whole = [reading for reading in readings if reading.keys() == dates]
    return whole[0] if whole and all(reading == whole[0] for reading in whole) else {}


def is_serial_date(name: str, cell: str) -> bool:
    """Whether a cell in the column of this name is likely a date that lost its format."""
    return bool(_SERIAL.fullmatch(cell) and _NAMES_A_DAY.search(name.replace("_", " ")))


def _read(cells: set[str], order: str) -> dict[str, str]:
    found = {}
    for cell in cells:
        with suppress(ValueError):
            found[cell] = date(*strptime(re.sub(r"[-/.,]", " ", cell), order)[:3]).isoformat()
    return found
