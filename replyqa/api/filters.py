"""The filters that lists share. Each row belongs to a customer's message, and most filters are about that message."""

from typing import Any

import django_filters.rest_framework as filters
from django.db.models import Q, QuerySet

from audit import gate
from audit.models import FailedCheck
from replyqa.conversations.models import Message
from safety import choices

BOOLEANS = {"true": True, "false": False, "True": True, "False": False, "1": True, "0": False}


class MessageFilters(filters.FilterSet):
    # A row matches when its `row_column` is the `message_column` of a message that matches.
    row_column, message_column = "message", "pk"

    conversation = filters.CharFilter("conversation__external_id", method="by_message")
    contact = filters.CharFilter("conversation__contact__external_id", method="by_message")
    safety_level = filters.ChoiceFilter("assessment__safety_level", method="by_message", choices=choices.LEVELS)
    category = filters.ChoiceFilter("assessment__category", method="by_message", choices=choices.CATEGORIES)
    high_risk = filters.ChoiceFilter(method="by_risk", choices=[(name, name) for name in BOOLEANS])
    failed_check = filters.ChoiceFilter(method="by_failed_check", choices=[(name, name) for name in gate.CHECKS])
    created_after = filters.IsoDateTimeFilter("created_at", "gte", help_text="A date or time in ISO 8601, inclusive.")
    created_before = filters.IsoDateTimeFilter("created_at", "lt", help_text="A date or time in ISO 8601, exclusive.")

    def by_message(self, rows: QuerySet[Any], name: str, value: Any) -> QuerySet[Any]:
        return rows.filter(self._of_messages(**{name: value}))

    def by_risk(self, rows: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        risky = self._of_messages(high_risk=True)
        return rows.filter(risky if BOOLEANS[value] else ~risky)

    def by_failed_check(self, rows: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        failures = FailedCheck.objects.filter(check_id=value)
        return rows.filter(self._of_messages(pk__in=failures.values("audit__message_key")))

    def _of_messages(self, **conditions: Any) -> Q:
        return Q(**{f"{self.row_column}__in": Message.objects.filter(**conditions).values(self.message_column)})
