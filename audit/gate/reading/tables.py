"""Tables as the rows that they stand for: in Markdown, such as a system prompt's price list, or as lists of lists."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import Any

_RULE = re.compile(r"[|:\s]*-[-|:\s]*")


def tables_apart(text: str) -> tuple[str, list[list[dict[str, str]]]]:
    """The text without its tables, and each table's rows by column."""
    if "|" not in text:
        return text, []
    prose, tables = [], []
    for _has_bars, run in groupby(text.splitlines(), key=lambda line: "|" in line):
        lines = list(run)
        header, *below = map(_cells, lines)
        # With columns of one name, or rows of other widths, some values would be lost. Those stay prose.
        is_regular = len(set(header)) == len(header) and all(len(row) == len(header) for row in below)
        if len(lines) > 2 and _RULE.fullmatch(lines[1]) and is_regular:
            tables.append([dict(zip(header, row, strict=True)) for row in below[1:]])
        else:
            prose += lines
    return "\n".join(prose), tables


def _cells(line: str) -> list[str]:
    return [cell.strip(" *") or "-" for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def with_columns_named(content: dict[Any, Any]) -> dict[Any, Any]:
    """A query's result, {"columns": ["plan", "price"], "rows": [["A", 10]]}, with each row as an object."""
    header, rows = content.get("columns"), content.get("rows")
    named = as_rows(rows, header) if isinstance(header, list) and isinstance(rows, list) else []
    return {key: item for key, item in content.items() if key != "columns"} | {"rows": named} if named else content


def as_rows(items: Sequence[Any], header: Sequence[Any] = ()) -> list[dict[str, Any]]:
    """Lists of one length that each begin with a name, [["adult", 24], ["child", 12]], as objects. Else nothing."""
    if not items or not all(isinstance(item, (list, tuple)) and len(item) == len(items[0]) for item in items):
        return []
    if not header and len(items) > 1 and len(items[0]) > 1 and all(isinstance(item[0], str) for item in items):
        header = ["name", *(f"value_{letter}" for letter in ascii_lowercase)][: len(items[0])]
    if len(set(map(str, header))) != len(items[0]) or len(header) != len(items[0]):
        return []
    return [dict(zip(map(str, header), item, strict=True)) for item in items]
