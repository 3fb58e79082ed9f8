"""What reports are made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from audit.scoring.statistics import Rate

Translate = Callable[[str], str]


class Phrase:
    """Words that whoever shows them may translate. Import it as `_`, so that they reach the catalogue.

    Django's lazy strings won't do: the commands that need no database run without its settings.
    """

    def __init__(self, words: str, code: str = "", **values: object) -> None:
        self.words = words
        self.code = code  # What JSON gives in place of the words.
        self.values = values

    def worded(self, translate: Translate = str) -> str:
        return translate(self.words) % self.values if self.values else translate(self.words)


Value = Phrase | Rate | str | int | float | None


@dataclass(frozen=True)
class Table:
    title: Phrase
    columns: Mapping[str, Phrase]
    rows: Sequence[Sequence[Value]]


@dataclass
class Report:
    figures: dict[str, tuple[Phrase, Value]]
    tables: dict[str, Table]
    notes: list[Phrase] = field(default_factory=list)

    def __getitem__(self, figure: str) -> Any:
        return self.figures[figure][1]

    def as_dict(self) -> dict[str, Any]:
        tables = {
            name: [dict(zip(table.columns, map(_plain, row), strict=True)) for row in table.rows]
            for name, table in self.tables.items()
        }
        figures = {name: _plain(value) for name, (_, value) in self.figures.items()}
        return {"figures": figures, "tables": tables, "notes": [note.worded() for note in self.notes]}


def shown(value: Value, translate: Translate = str) -> tuple[str, str]:
    """A value as text, and its small print."""
    match value:
        case Phrase():
            return value.worded(translate), ""
        case Rate(count=count, total=total) if total:
            low, high = value.interval
            return f"{count / total:.1%}", f"{count}/{total}, {100 * low:.1f}–{high:.1%}"
        case Rate() | None:
            return "–", ""
        case float():
            return f"{value:.4g}", ""
        case _:
            return str(value), ""


def _plain(value: Value) -> Any:
    if isinstance(value, Rate):
        low, high = (round(bound, 4) for bound in value.interval)
        return {"count": value.count, "total": value.total, "share": value.share, "low": low, "high": high}
    return value.code or value.worded() if isinstance(value, Phrase) else value
