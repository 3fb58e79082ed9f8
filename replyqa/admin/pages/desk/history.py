"""Every draft and alert, decided ones too."""

from datetime import date
from typing import Any

import django_filters as filters
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.db.models.lookups import In
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from audit.models import FailedCheck
from replyqa.admin import filtering
from replyqa.admin.access import EVERYONE, page, scoped
from replyqa.admin.base import render_page
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.desk.queue import PAGE_SIZE, agent_choices, row_of
from replyqa.analytics.decisions import BRACKETS, decided
from replyqa.analytics.scans import unindexed
from replyqa.conversations.models import Alert
from replyqa.review.models import Draft, FallbackReason, HoldReason
from replyqa.review.queue import LISTED_WITH

Rows = QuerySet[Any]


class ItemFilters(filters.FilterSet):
    agent = filtering.choice(_("Agent"), ())
    dated = filtering.choice(_("Date"), [("decided", _("Decided"))], empty_label=_("Created"), method="by_nothing")
    since = filtering.day(_("From"))
    until = filtering.day(_("To"))

    def by_nothing(self, rows: Rows, name: str, value: str) -> Rows:
        return rows

    def by_day(self, rows: Rows, name: str, day: date) -> Rows:
        column = "decided_at" if self.form.cleaned_data.get("dated") else "created_at"
        return rows.filter(filtering.day_bound(column, name, day))


class DraftFilters(ItemFilters):
    status = filtering.choice(_("Status"), Draft.Status.choices)
    hold_reason = filtering.choice(_("Held because"), HoldReason.choices)
    fallback_reason = filtering.choice(_("Fallback reason"), FallbackReason.choices)
    failed_check = filtering.choice(_("Failed check"), list(CHECK_LABELS.items()), method="by_check")
    overridden = filtering.yes_or_no(_("Overridden"))
    edited = filtering.yes_or_no(_("Edited"))
    waited = filtering.choice(_("Time to decision"), [("any", _("Approved or rejected")), *BRACKETS], method="by_wait")

    def by_check(self, rows: Rows, name: str, check_id: str) -> Rows:
        return rows.filter(In(unindexed("audit"), FailedCheck.objects.filter(check_id=check_id).values("audit")))

    def by_wait(self, rows: Rows, name: str, bracket: str) -> Rows:
        return decided(rows) if bracket == "any" else decided(rows).filter(bracket=bracket)


class AlertFilters(ItemFilters):
    status = filtering.choice(_("Status"), Alert.Status.choices)
    kind = filtering.choice(_("Kind"), Alert.Kind.choices)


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
