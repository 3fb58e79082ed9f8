"""How long a held reply waited for a reviewer to approve or reject it."""

from typing import Any

from django.db.models import Case, F, FloatField, Func, QuerySet, Value, When
from django.db.models.lookups import LessThan
from django.utils.translation import gettext_lazy as _

from replyqa.review.models import Draft

DECIDED = (Draft.Status.APPROVED, Draft.Status.REJECTED)
# Each bracket's name, and the seconds at which it ends. But for the first, these are the priorities' deadlines.
BRACKET_ENDS = {"1m": 60, "5m": 300, "15m": 900, "1h": 3600, "4h": 14_400}
BRACKETS = [
    ("1m", _("Under a minute")),
    ("5m", _("1 to 5 minutes")),
    ("15m", _("5 to 15 minutes")),
    ("1h", _("15 to 60 minutes")),
    ("4h", _("1 to 4 hours")),
    ("longer", _("Over 4 hours")),
]


class EpochSeconds(Func):
    """Django subtracts times on SQLite by calling Python for each row, which is many times slower than this."""

    template = "EXTRACT(EPOCH FROM %(expressions)s)::float"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="((julianday(%(expressions)s) - 2440587.5) * 86400)")


WAITED = EpochSeconds(F("decided_at")) - EpochSeconds(F("waiting_since"))


def decided(drafts: QuerySet[Draft]) -> QuerySet[Any]:
    """Those that a reviewer approved or rejected, each with the `bracket` of its wait."""
    brackets = (When(LessThan(WAITED, end), then=Value(name)) for name, end in BRACKET_ENDS.items())
    # Said this way round, SQLite reads the period's drafts and not every decided one.
    others = [status for status in Draft.Status if status not in DECIDED]
    return drafts.exclude(status__in=others).annotate(bracket=Case(*brackets, default=Value("longer")))
