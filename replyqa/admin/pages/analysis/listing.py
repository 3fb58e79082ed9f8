"""A read-only list with filters, a search and an export. Each list brings its rows, its filters and its columns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import django_filters as filters
from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from replyqa.admin import filtering
from replyqa.admin.access import EVERYONE, View, page, scoped
from replyqa.admin.base import render_page
from replyqa.admin.pages.analysis.cells import Cell
from replyqa.admin.pages.analysis.spreadsheet import csv_response
from replyqa.admin.searching import MOST_FOUND, keys_found
from replyqa.analytics.scans import with_owner

Rows = QuerySet[Any]

PAGE_SIZE = 50
EXPORT_BATCH = 500


class Filters(filters.FilterSet):
    """A subclass says how a search goes, and names the columns that it looks in."""

    date_column = "created_at"
    searched: Sequence[str] = ()

    q = filters.CharFilter(label=_("Search"), method="search", max_length=200)
    agent = filtering.agent(method="by_agent")
    since = filtering.day(_("From"))
    until = filtering.day(_("To"))

    def by_day(self, rows: Rows, name: str, day: date) -> Rows:
        return rows.filter(filtering.day_bound(self.date_column, name, day))

    def by_agent(self, rows: Rows, name: str, agent: Any) -> Rows:
        return rows.filter(owner=agent.pk)


def styled(form: forms.Form) -> Any:
    for field in form.fields.values():
        field.widget.attrs["class"] = "rq-input"
    return form


@dataclass(frozen=True)
class Listing:
    name: str  # Of its route, and of the exported file.
    title: Any
    empty_text: Any
    rows: Callable[[], Rows]  # In order.
    filters: type[Filters]
    # From the keys of some rows to those rows, in a fixed number of queries. It also gets the filters that found them.
    load: Callable[[Sequence[int], Any], Mapping[int, Any]]
    # Each column's heading, and its cell for a row.
    columns: Sequence[tuple[Any, Callable[[HttpRequest, Any], Cell]]]
    agent_path: str = "agent"

    def filtered(self, request: HttpRequest, query: Mapping[str, Any]) -> Filters:
        rows = scoped(request, with_owner(self.rows(), self.agent_path), "owner")
        return self.filters(query, rows, request=request)  # type: ignore[arg-type]

    def as_view(self) -> View:
        return page(EVERYONE)(lambda request: self._answer(request))

    def _answer(self, request: HttpRequest) -> HttpResponseBase:
        chosen, headings = self.filtered(request, request.GET), [heading for heading, _cell in self.columns]
        # A filter that was ignored would show rows that look like an answer.
        rows = chosen.qs if chosen.is_valid() else self.rows().none()
        keys: Any = rows.values_list("pk", flat=True)
        exporting = chosen.is_valid() and request.GET.get("format") == "csv"
        if searched := chosen.is_valid() and chosen.form.cleaned_data.get("q"):
            # No index serves a search, so it is not run again to count.
            limit = None if exporting else MOST_FOUND + 1
            keys = keys_found(rows, columns=chosen.searched, terms=[searched], limit=limit)
        if exporting:
            return csv_response(self.name, headings, self._all_cells(request, list(keys), chosen))
        paged = Paginator(keys[:MOST_FOUND] if searched else keys, PAGE_SIZE).get_page(request.GET.get("page"))
        context = {
            "title": self.title,
            "form": styled(chosen.form),
            "is_filtered": any(request.GET.get(name) for name in chosen.filters),
            "empty_text": self.empty_text,
            "page": paged,
            "found_more": searched and len(keys) > MOST_FOUND,
            "headings": headings,
            "rows": [list(zip(headings, row, strict=True)) for row in self._cells(request, list(paged), chosen)],
        }
        return render_page(request, "analysis/list.html", context)

    def _cells(self, request: HttpRequest, keys: Sequence[int], chosen: Filters) -> list[list[Cell]]:
        rows = self.load(keys, chosen) if keys else {}
        return [[cell(request, rows[key]) for _heading, cell in self.columns] for key in keys if key in rows]

    def _all_cells(self, request: HttpRequest, keys: Sequence[int], chosen: Filters) -> Iterator[list[Cell]]:
        for start in range(0, len(keys), EXPORT_BATCH):
            yield from self._cells(request, keys[start : start + EXPORT_BATCH], chosen)
