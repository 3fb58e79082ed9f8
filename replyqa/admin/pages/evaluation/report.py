"""A run's report, translated, with each case linked to where it can be looked into."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext

from replyqa.admin.customer_text import customer_text
from replyqa.evaluation.models import Run
from replyqa.evaluation.reports.parts import Report, Table, Value, shown

ROWS_SHOWN = 200
PROSE = frozenset({"reply", "message", "reason"})
Links = dict[str, tuple[str, str]]  # From an id to what stands for it, and its address.


@dataclass(frozen=True)
class Cell:
    text: str
    small_print: str
    url: str = ""
    is_prose: bool = False


def report_drawn(run: Run, report: Report, *, may_rate: bool) -> dict[str, Any]:
    tables = [table for table in report.tables.values() if table.rows]
    ids = [str(row[0]) for table in tables if "id" in table.columns for row in table.rows[:ROWS_SHOWN]]
    links = _links(run, ids, may_rate=may_rate)
    return {
        "figures": [(label.worded(gettext), Cell(*shown(value, gettext))) for label, value in report.figures.values()],
        "notes": [note.worded(gettext) for note in report.notes],
        "tables": [_table(table, links) for table in tables],
    }


def _table(table: Table, links: Links) -> dict[str, Any]:
    def cell(column: str, value: Value) -> Cell:
        if column == "id" and value in links:
            text, url = links[str(value)]
            return Cell(text, "", url, is_prose=text != value)
        is_prose = isinstance(value, str) and (column in PROSE or column in ("old", "new"))
        return Cell(*shown(value, gettext), is_prose=is_prose)

    return {
        "title": table.title.worded(gettext),
        "columns": [heading.worded(gettext) for heading in table.columns.values()],
        "rows": [list(map(cell, table.columns, row)) for row in table.rows[:ROWS_SHOWN]],
        "left_out": max(len(table.rows) - ROWS_SHOWN, 0),
        "is_wide": "id" in table.columns or len(table.columns) > 4,
    }


def _links(run: Run, ids: Sequence[str], *, may_rate: bool) -> Links:
    if run.kind == Run.Kind.REPLAY:
        turns = run.agent.turns.filter(uid__in=ids).values_list("uid", "conversation", "message", "message__text")
        return {
            str(uid): (
                customer_text(text, limit=120),
                reverse("desk_conversation", args=[talk], query={"message": message}),
            )
            for uid, talk, message, text in turns
        }
    if run.kind == Run.Kind.SCORE and may_rate:
        results = run.results.filter(case__key__in=ids).values_list("case__key", "pk")
        return {key: (key, reverse("evaluation_rate", args=[pk])) for key, pk in results}
    page = "admin:evaluation_dataset_change"
    return {key: (key, reverse(page, args=[run.data_set_id], query={"case": key})) for key in ids}
