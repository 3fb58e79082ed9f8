"""When imported entries stop being evidence."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from replyqa.core.errors import InvalidInput
from replyqa.knowledge.reading import Piece
from replyqa.knowledge.reading.dates import year_first

_DATE = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[ T](\d{1,2}):(\d\d)(?::\d\d)?)?")


def expiry_of(text: str, time_zone: str) -> datetime | None:
    """A date lasts to the end of that day in the agent's time zone. None if the text is no date."""
    if not (found := _DATE.fullmatch(text.strip())):
        return None
    try:
        clock = time(int(found[4]), int(found[5])) if found[4] else time(23, 59, 59)
        day = date(int(found[1]), int(found[2]), int(found[3]))
    except ValueError:
        return None
    # 9999-12-31 is a common "never", and its end lies beyond the last time that can be stored.
    return datetime.combine(min(max(day, date(1970, 1, 2)), date(9999, 1, 1)), clock, ZoneInfo(time_zone))


def piece_expiry(
    pieces: Sequence[Piece], *, column: str, latest: datetime | None, time_zone: str
) -> list[datetime | None]:
    """For each piece, the earlier of `latest` and the date in its `column`."""
    wanted = column.strip().casefold()
    cells = [next((value for name, value in piece.record if name.casefold() == wanted), "") for piece in pieces]
    if wanted and not any(cells):
        columns = ", ".join(dict.fromkeys(name for piece in pieces for name, _value in piece.record)) or "-"
        problem = _("No row has a value in a column named “%(name)s”. The columns are: %(columns)s.")
        raise InvalidInput(problem % {"name": column, "columns": columns}, field="expires_column")
    in_order = year_first(cell for cell in cells if cell and not _DATE.fullmatch(cell))
    expiries = []
    for piece, cell in zip(pieces, cells, strict=True):
        own = expiry_of(in_order.get(cell, cell), time_zone)
        if cell and own is None:
            problem = _("%(place)s: “%(value)s” is not a clear date. Write the year first, as in 2027-01-31.")
            raise InvalidInput(problem % {"place": piece.place, "value": cell}, field="expires_column")
        expiries.append(min(filter(None, [own, latest]), default=None))
    return expiries
