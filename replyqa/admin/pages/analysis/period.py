"""The stretch of time that the dashboard shows, and the columns that it is cut into."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from replyqa.admin.filtering import moment
from replyqa.analytics.selectors import Span

MOST_COLUMNS = 62


@dataclass(frozen=True)
class Period:
    """Whole days of the user's, both included, or one hour of one day."""

    since: date
    until: date
    hour: int | None = None

    @property
    def span(self) -> Span:
        if self.hour is None:
            return moment(self.since), moment(self.until, 24)
        return moment(self.since, self.hour), moment(self.until, self.hour + 1)

    @property
    def query(self) -> dict[str, str]:
        """The filters under which a list shows this period."""
        days = {"since": self.since.isoformat(), "until": self.until.isoformat()}
        return days if self.hour is None else days | {"hour": str(self.hour)}

    @property
    def label(self) -> str:
        # Translators: a day on a chart's axis, in Django's date format.
        return date_format(self.since, _("M j")) if self.hour is None else f"{self.hour:02}:00"

    @property
    def title(self) -> str:
        return self.label if self.since == self.until else f"{self.label} – {Period(self.until, self.until).label}"

    def columns(self) -> list["Period"]:
        """Hours of one day, else days, else whole weeks."""
        days = (self.until - self.since).days + 1
        if days == 1:
            return [Period(self.since, self.until, hour) for hour in range(24)]
        width = 1 if days <= MOST_COLUMNS else 7 * math.ceil(days / 7 / MOST_COLUMNS)
        starts = (self.since + timedelta(offset) for offset in range(0, days, width))
        return [Period(start, min(start + timedelta(width - 1), self.until)) for start in starts]
