"""Settings that are stored as a table, edited as a grid of ordinary inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from audit import gate
from replyqa.admin.fields import PhrasesField, TextField
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.agents.wording import CHECK_DEMANDS, WORD_LISTS
from replyqa.agents.models import Agent, Language
from replyqa.core.limits import MESSAGE_CHARACTERS
from safety.replies import REPLY_KEYS, fixed_reply

Table = dict[str, dict[str, Any]]  # By row, then by column. An empty cell is left out.
MODES = {"hard": _("Hard: holds the reply"), "soft": _("Soft: lowers the score"), "off": _("Off")}


@dataclass(frozen=True)
class Row:
    key: str
    label: Any
    hint: Any
    cells: Mapping[str, forms.Field]


class GridWidget(forms.Widget):
    read_only = False  # When set, the admin draws this for a user who may only look, and not the raw value.

    def __init__(self, rows: Sequence[Row], template: str) -> None:
        super().__init__()
        self.rows, self.template = rows, template

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Table:
        return {row.key: {column: data.get(f"{name}.{row.key}.{column}") for column in row.cells} for row in self.rows}

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def id_for_label(self, id_: str) -> str:
        return ""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = []
        for row in self.rows:
            values = (value or {}).get(row.key, {})
            cells = list(self._cells(f"{name}.{row.key}", row, values))
            rows.append({"row": row, "cells": cells, "is_set": any(values.values())})
        return render_to_string(self.template, {"rows": rows, "disabled": self.read_only})

    def _cells(self, name: str, row: Row, values: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
        for column, field in row.cells.items():
            attrs = {"class": "rq-input", "aria-label": f"{row.label}: {field.label}"}
            html = field.widget.render(f"{name}.{column}", field.prepare_value(values.get(column)), attrs)
            yield {"label": field.label, "input": html}


class GridField(forms.Field):
    def __init__(self, rows: Sequence[Row], template: str, **kwargs: Any) -> None:
        super().__init__(widget=GridWidget(rows, template), required=False, **kwargs)
        self.rows = rows

    def to_python(self, value: Any) -> Table:
        table: Table = {}
        problems = []
        for row in self.rows:
            for column, field in row.cells.items():
                try:
                    cell = field.clean(value[row.key][column])
                except forms.ValidationError as error:
                    problems += [f"{row.label} · {field.label}: {message}" for message in error.messages]
                    continue
                if cell not in field.empty_values:
                    table.setdefault(row.key, {})[column] = cell
        if problems:
            raise forms.ValidationError(problems)
        return table


def column_of(table: Table, column: str) -> dict[str, Any]:
    return {key: cells[column] for key, cells in table.items() if column in cells}


def table_of(**columns: Mapping[str, Any]) -> Table:
    table: Table = {}
    for column, values in columns.items():
        for key, value in values.items():
            table.setdefault(key, {})[column] = value
    return table


def checks_field(agent: Agent) -> GridField:
    by_profile = gate.Policy(profile=agent.profile)

    def cells(check: gate.Check) -> dict[str, forms.Field]:
        unset = _("As the profile: off") if by_profile.mode_of(check.id) == "off" else _("As the profile: hard")
        return {
            "mode": forms.ChoiceField(label=_("Mode"), required=False, choices={"": unset, **MODES}),
            "weight": forms.IntegerField(
                label=_("Weight"),
                required=False,
                min_value=0,
                max_value=100,
                widget=forms.NumberInput({"placeholder": check.weight}),
            ),
        }

    return GridField(
        [Row(key, CHECK_LABELS[key], CHECK_DEMANDS[key], cells(check)) for key, check in gate.CHECKS.items()],
        "setup/grids/checks.html",
        label=_("Checks"),
        initial=table_of(mode=agent.check_modes, weight=agent.check_weights),
        help_text=_("A reply passes when no hard check fails and the passed share of the weights reaches the score."),
    )


def words_field(agent: Agent) -> GridField:
    phrases = PhrasesField(label=_("Phrases"), required=False, widget=forms.Textarea({"rows": 2}))
    return GridField(
        [Row(key, *WORD_LISTS[key], {"phrases": phrases}) for key in gate.WORD_LISTS],
        "setup/grids/words.html",
        label=_("Word lists"),
        initial=table_of(phrases=agent.word_lists),
        help_text=_("Your trade's own phrases, one a line, in any language. They add to the built-in lists."),
    )


def replies_field(agent: Agent) -> GridField:
    def cell(key: str, language: Language) -> forms.Field:
        built_in = fixed_reply(key, language=language, region=agent.region, crisis_line=agent.crisis_line)
        widget = forms.Textarea({"rows": 3, "placeholder": built_in, "lang": language.value})
        return TextField(label=language.label, required=False, max_length=MESSAGE_CHARACTERS, widget=widget)

    return GridField(
        [Row(key, label, "", {one.value: cell(key, one) for one in Language}) for key, label in REPLY_KEYS.items()],
        "setup/grids/replies.html",
        label=_("Fixed replies"),
        initial=agent.fixed_replies,
        help_text=_(
            "An empty box uses the built-in wording shown in it. {crisis_line} and {emergency} are filled in, "
            "and a crisis reply that leaves the line out gets it added."
        ),
    )
