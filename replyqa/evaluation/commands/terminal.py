"""What the commands read and print. Results go to standard output, and progress and problems to standard error."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from rich import box, progress, table
from rich.console import Console
from rich.text import Text

from replyqa.core.errors import InvalidInput
from replyqa.evaluation.cases import Cases, cases_read
from replyqa.evaluation.commands.limits import WITHIN_LIMITS, conclusion
from replyqa.evaluation.reports.parts import Report, Table, Value, shown

Options = Mapping[str, Any]
ROWS_SHOWN, CELL_LIMIT, PIPED_WIDTH = 25, 160, 130


@contextmanager
def opened(file: str) -> Iterator[IO[bytes]]:
    """Whatever goes wrong while it is read names the file."""
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as source:
            yield source
    except OSError as error:
        raise InvalidInput(f"{error.strerror}.", field=file) from None
    except UnicodeDecodeError:
        raise InvalidInput("This is not UTF-8 text. Save the file as UTF-8.", field=file) from None
    except InvalidInput as error:
        error.field = file
        raise


def cases_in(file: str, options: Options, kind: str = "") -> Cases:
    with opened(file) as source:
        return cases_read(source, encoding=options["encoding"], kind=kind)


def data_print(lines: Iterable[str]) -> None:
    """For other programs: UTF-8, whatever the terminal uses."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.writelines(lines)


def say(message: str, *, error: bool = False, style: str = "") -> None:
    for line in message.split("\n"):
        _console(stderr=error).print(Text(_printable(line), style), soft_wrap=True)


def progress_bar() -> progress.Progress:
    columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
    console = Console(stderr=True)
    return progress.Progress(
        *columns,
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )


def report_print(report: Report, limits: Options, *, as_json: bool, **about: Any) -> int:
    """Returns the exit code."""
    code, reasons = conclusion(report, limits)
    if as_json:
        whole = about | {"exit_code": code, "reasons": reasons} | report.as_dict()
        data_print([json.dumps(whole, ensure_ascii=False, indent=2), "\n"])
        return code
    for one in report.tables.values():
        if one.rows:
            table_print(one, most=ROWS_SHOWN)
    figures = table.Table.grid(padding=(0, 2))
    for label, value in report.figures.values():
        figures.add_row(Text(label.worded(), "bold"), _cell(value))
    _console().print(figures)
    for note in report.notes:
        say(note.worded(), style="yellow")
    if code != WITHIN_LIMITS:
        say("\n" + "\n".join(reasons), style="bold red")
    return code


def table_print(one: Table, *, most: int | None = None) -> None:
    printed = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in one.columns.values():
        printed.add_column(Text(heading.worded()), overflow="fold")
    for row in one.rows[:most]:
        printed.add_row(*map(_cell, row))
    say(one.title.worded(), style="bold")
    _console().print(printed)
    say(f"… and {len(one.rows) - most} more, which --json gives.\n" if most and len(one.rows) > most else "")


def _cell(value: Value) -> Text:
    text, small_print = shown(value)
    text = _printable(text if len(text) <= CELL_LIMIT else f"{text[:CELL_LIMIT]}…")
    return Text.assemble(text, (f" ({small_print})" if small_print else "", "dim"))


def _console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else PIPED_WIDTH)


def _printable(text: str) -> str:
    """Without the control characters by which a reply could drive the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
