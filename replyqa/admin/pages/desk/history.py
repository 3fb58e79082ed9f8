"""Every draft and alert, decided ones too."""

from datetime import date, datetime, time
from typing import Any

import django_filters as filters
from django import forms
from django.core.paginator import Paginator
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import EVERYONE, page, scoped
from replyqa.admin.base import render_page
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.desk.queue import PAGE_SIZE, agent_choices, row_of
from replyqa.conversations.models import Alert
from replyqa.review.models import Draft, FallbackReason, HoldReason
from replyqa.review.queue import LISTED_WITH

Rows = QuerySet[Any]
ANY = _("Any")


def _choice(label: Any, choices: Any, empty_label: Any = ANY, **options: Any) -> Any:
    return filters.ChoiceFilter(label=label, choices=choices, empty_label=empty_label, **options)


def _yes_or_no(label: Any) -> Any:
    choices = [("", ANY), ("true", _("Yes")), ("false", _("No"))]
    return filters.TypedChoiceFilter(label=label, choices=choices, coerce=lambda answer: answer == "true")


def _day(label: Any) -> Any:
    # Days at the very ends of the calendar can't be moved to another time zone.
    possible = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))]
    widget = forms.DateInput({"type": "date"})
    return filters.DateFilter(label=label, method="by_day", widget=widget, validators=possible)


class ItemFilters(filters.FilterSet):
    agent = _choice(_("Agent"), ())
    dated = _choice(_("Date"), [("decided", _("Decided"))], empty_label=_("Created"), method="by_nothing")
    since = _day(_("From"))
    until = _day(_("To"))

    def by_nothing(self, rows: Rows, name: str, value: str) -> Rows:
        return rows

    def by_day(self, rows: Rows, name: str, day: date) -> Rows:
        column = "decided_at" if self.form.cleaned_data.get("dated") else "created_at"
        lookup, moment = ("gte", time.min) if name == "since" else ("lte", time.max)
        return rows.filter(**{f"{column}__{lookup}": timezone.make_aware(datetime.combine(day, moment))})


class DraftFilters(ItemFilters):
    status = _choice(_("Status"), Draft.Status.choices)
    hold_reason = _choice(_("Held because"), HoldReason.choices)
    fallback_reason = _choice(_("Fallback reason"), FallbackReason.choices)
    failed_check = _choice(_("Failed check"), list(CHECK_LABELS.items()), field_name="audit__failed_checks__check_id")
    overridden = _yes_or_no(_("Overridden"))
    edited = _yes_or_no(_("Edited"))


class AlertFilters(ItemFilters):
    status = _choice(_("Status"), Alert.Status.choices)
    kind = _choice(_("Kind"), Alert.Kind.choices)


@page(EVERYONE)
def drafts(request: HttpRequest) -> HttpResponse:
    whole = Draft.objects.select_related("audit").defer("case", "audit__case")
    return _list(request, _("All drafts"), DraftFilters, whole)


@page(EVERYONE)
def alerts(request: HttpRequest) -> HttpResponse:
    return _list(request, _("All alerts"), AlertFilters, Alert.objects.all())


def _list(request: HttpRequest, title: Any, filter_class: type[ItemFilters], whole: Rows) -> HttpResponse:
    chosen = filter_class(request.GET, scoped(request, whole.model.objects.all()), request=request)
    chosen.filters["agent"].extra["choices"] = agent_choices(request)
    for field in chosen.form.fields.values():
        field.widget.attrs["class"] = "rq-input"
    # A filter that was ignored would show rows that look like an answer.
    matching = chosen.qs if chosen.is_valid() else whole.none()
    newest_first = matching.order_by("-created_at", "-pk").values_list("pk", flat=True)
    keys = Paginator(newest_first, PAGE_SIZE).get_page(request.GET.get("page"))
    items = whole.select_related(*LISTED_WITH).in_bulk(list(keys))
    rows = [row_of(items[pk]) for pk in keys if pk in items]
    return render_page(request, "desk/history.html", {"title": title, "form": chosen.form, "page": keys, "rows": rows})
