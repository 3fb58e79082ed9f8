"""Markdown tables in a text, such as a system prompt's price list, as the rows that they stand for."""

import re
from itertools import groupby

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
