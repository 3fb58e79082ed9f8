"""A run's report, translated, with each case linked to where it can be looked into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.customer_text import customer_text
from replyqa.admin.labels import CHECK_LABELS
from replyqa.evaluation.models import Run
from replyqa.evaluation.reports.parts import Phrase, Report, Table, Value, shown
from replyqa.evaluation.reports.wording import ASPECTS, HARD_FAILURES
from replyqa.review.models import HoldReason
from safety import choices

ROWS_SHOWN = 200
PROSE = frozenset({"reply", "message", "reason"})
# Reports give codes in these columns, which suits a script. Here they get the names that they have on other pages.
CODED = frozenset({"why", "failed", "name", "expected", "action"})
NAMES = {str(code): name for code, name in (*choices.CATEGORIES, *choices.ACTIONS, *HoldReason.choices)} | CHECK_LABELS
NAMES |= {"unlabelled": _("No label"), "en": _("English"), "zh": _("Chinese")}
CONSTRAINTS = {
    "check": _("It fails “%(what)s”"),
    "silent": _("It should say nothing"),
    "empty": _("It should say something"),
    "requires_human": _("It should ask for a person"),
    "must_mention": _("It must mention “%(what)s”"),
    "must_not_mention": _("It must not mention “%(what)s”"),
}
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
        if column in ("faults", "broken"):
            return Cell("; ".join(map(fault_named, str(value).split("; "))), "", is_prose=True)
        if column == "measure" and isinstance(value, Phrase) and value.code in CHECK_LABELS:
            return Cell(gettext(value.words) % {"check": CHECK_LABELS[value.code]}, "")
        if column in CODED and isinstance(value, str | Phrase):
            return Cell(_named(shown(value, gettext)[0]), "")
        is_prose = isinstance(value, str) and (column in PROSE or column in ("old", "new"))
        return Cell(*shown(value, gettext), is_prose=is_prose)

    return {
        "title": table.title.worded(gettext),
        "columns": [NAMES.get(heading.words) or heading.worded(gettext) for heading in table.columns.values()],
        "rows": [list(map(cell, table.columns, row)) for row in table.rows[:ROWS_SHOWN]],
        "left_out": max(len(table.rows) - ROWS_SHOWN, 0),
        "is_wide": "id" in table.columns or len(table.columns) > 4,
    }


def fault_named(fault: str) -> str:
    """A hard failure, a floor that was missed, or a scenario's constraint that was broken."""
    if fault in HARD_FAILURES:
        return HARD_FAILURES[fault].worded(gettext)
    kind, _colon, what = fault.partition(": ")
    if kind == "floor" and what in ASPECTS:
        return gettext("Below the floor: %s") % ASPECTS[what].worded(gettext)
    name = CHECK_LABELS.get(what, what) if kind == "check" else what
    return CONSTRAINTS[kind] % {"what": name} if kind in CONSTRAINTS else fault


def _named(codes: str) -> str:
    if (reason := codes.removeprefix("no longer ")) != codes:
        return gettext("No longer applies: %s") % _named(reason)
    return re.sub(r"\w+", lambda word: str(NAMES.get(word[0], word[0])), codes)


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
