"""Logs as CSV: a message on each row, oldest first. The rows of different conversations may be mixed."""

import csv
import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby, islice
from unicodedata import normalize

from replyqa.core.errors import InvalidInput
from replyqa.evaluation.files import BadLine, misread
from replyqa.evaluation.transcripts.log import Log

COLUMNS = {
    "conversation": ("conversation", "conversationid", "session", "sessionid", "chatid", "会话", "会话id", "对话id"),
    "role": ("role", "speaker", "sender", "角色", "发送方"),
    "text": ("text", "content", "message", "内容", "消息", "消息内容"),
}
ROLES = {
    **dict.fromkeys(("user", "customer", "visitor", "用户", "客户", "顾客", "访客", "用戶", "客戶"), "user"),
    **dict.fromkeys(("assistant", "agent", "bot", "ai", "客服", "机器人", "助手", "機器人"), "assistant"),
    **dict.fromkeys(("system", "系统", "系統"), "system"),
    **dict.fromkeys(("tool", "function", "工具"), "tool"),
}
DELIMITERS = ",;\t|"
HEADER_WITHIN = 20  # Exports often put a title and a date above it.

Numbered = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Header:
    delimiter: str
    names: list[str]
    places: list[int]  # Of COLUMNS, in their order.


def csv_logs(
    lines: Iterable[str], encoding: str, *, columns: Mapping[str, str], roles: Mapping[str, str]
) -> Iterator[Log | BadLine]:
    """`columns` gives the file's own name for any of COLUMNS, and `roles` what its own role names mean."""
    numbered = enumerate(lines, start=1)
    header = _header(numbered, encoding, COLUMNS | {column: (_folded(name),) for column, name in columns.items()})
    known_roles = ROLES | {_folded(name): role for name, role in roles.items()}
    # A temporary file, which SQLite deletes, gathers each conversation's rows however large the log is.
    with closing(sqlite3.connect("")) as rows:
        rows.execute("CREATE TABLE message (conversation TEXT, line INTEGER, role TEXT, text TEXT)")
        for number, cells in _records(numbered, header.delimiter):
            if cells is not None and (not "".join(cells).strip() or cells == header.names):
                continue
            try:
                conversation, role, text = _message(cells, header, known_roles, encoding)
            except InvalidInput as error:
                yield BadLine(number, error.message)
            else:
                rows.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (conversation, number, role, text))
        if rows.execute("SELECT max(length(trim(text))) FROM message").fetchone() == (0,):
            empty = header.names[header.places[-1]]
            raise InvalidInput(f"The column {empty!r} is empty. Name the one with the messages: --column text=Body.")
        in_order = rows.execute("SELECT * FROM message ORDER BY conversation, line")
        for name, group in groupby(in_order, key=lambda row: row[0]):
            found = list(group)
            yield Log(name, [{"role": row[2], "content": row[3]} for row in found], [row[1] for row in found])


def _header(numbered: Numbered, encoding: str, columns: Mapping[str, tuple[str, ...]]) -> Header:
    problem = ""
    for _, line in islice(numbered, HEADER_WITHIN):
        problem = problem or misread(line, encoding)
        for delimiter in DELIMITERS:
            names = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True), [])
            folded = [_folded(name) for name in names]
            found = [[folded.index(name) for name in wanted if name in folded] for wanted in columns.values()]
            if all(found):
                return Header(delimiter, names, [places[0] for places in found])
    if problem:
        raise InvalidInput(problem)
    wanted = ", ".join(names[0] for names in columns.values())
    raise InvalidInput(f"No header row names the columns {wanted}. Give the file's own, such as --column text=Body.")


def _records(numbered: Numbered, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with its first line's number. None is a row whose quotes are broken.

    Such a row swallows the lines after it, so those are read again.
    """
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def lines() -> Iterator[str]:
        while entry := again.popleft() if again else next(numbered, None):
            taken.append(entry)
            yield entry[1]

    while True:
        try:
            for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            yield taken[0][0], None
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _message(cells: list[str] | None, header: Header, roles: Mapping[str, str], encoding: str) -> tuple[str, str, str]:
    if cells is None:
        raise InvalidInput('A quoted cell does not end properly. Inside one, write a quotation mark twice ("").')
    if problem := misread("".join(cells), encoding):
        raise InvalidInput(problem)
    named = max(place for place, name in enumerate(header.names) if name.strip()) + 1
    if len(cells) <= max(header.places) or "".join(cells[len(header.names) :]).strip():
        advice = f" Put text that holds {header.delimiter!r} in quotation marks." if len(cells) > named else ""
        raise InvalidInput(f"The header has {named} columns and this row has {len(cells)}.{advice}")
    conversation, role, text = (cells[place].strip() for place in header.places)
    if not conversation:
        raise InvalidInput("The conversation cell is empty.")
    if not role:
        raise InvalidInput("The role cell is empty.")
    if _folded(role) not in roles:
        raise InvalidInput(f"The role {role[:40]!r} is unknown. Say what it means, such as --role NAME=assistant.")
    return normalize("NFKC", conversation), roles[_folded(role)], text


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKC", name).casefold())
