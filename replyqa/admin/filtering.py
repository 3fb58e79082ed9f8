"""Filters that the lists share, so that a date or an agent means the same on each of them."""

from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

import django_filters as filters
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import scoped
from replyqa.agents.models import Agent

ANY = _("Any")


def moment(day: date, hours: int = 0) -> datetime:
    """When the user's clock shows so many hours after that day's midnight."""
    return timezone.make_aware(datetime.combine(day, time.min) + timedelta(hours=hours))


def day_bound(column: str, name: str, day: date) -> Q:
    """`name` is "since" or "until". The day itself is included in both."""
    return Q((f"{column}__gte", moment(day)) if name == "since" else (f"{column}__lt", moment(day, 24)))


def choice(label: Any, choices: Any, empty_label: Any = ANY, **options: Any) -> Any:
    return filters.ChoiceFilter(label=label, choices=choices, empty_label=empty_label, **options)


def yes_or_no(label: Any, **options: Any) -> Any:
    choices = [("", ANY), ("true", _("Yes")), ("false", _("No"))]
    return filters.TypedChoiceFilter(label=label, choices=choices, coerce=lambda answer: answer == "true", **options)


def day(label: Any) -> Any:
    """The filter set applies it, in `by_day`."""
    # Days at the very ends of the calendar can't be moved to another time zone.
    possible = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))]
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    return filters.DateFilter(label=label, method="by_day", widget=widget, validators=possible)


def agent(empty_label: Any = ANY, **options: Any) -> Any:
    own: Any = partial(scoped, rows=Agent.objects.order_by("name"), agent_path="pk")  # Called with the request.
    return filters.ModelChoiceFilter(label=_("Agent"), queryset=own, empty_label=empty_label, **options)
