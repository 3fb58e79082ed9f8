"""`replyqa verify`: gates the cases in a JSON Lines file, with no database or model."""

import argparse
import io
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from audit import gate

PASSED, FAILED, BAD_INPUT = 0, 1, 2


class InputError(Exception):
    pass


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        # Nothing is printed until every line is read, so a script never mistakes part of a file for the whole.
        judged = list(_judge(_read(options.file), gate.Policy(profile=options.profile)))
    except InputError as error:
        print(f"replyqa verify: {'standard input' if options.file == '-' else options.file}: {error}", file=sys.stderr)
        return BAD_INPUT
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8" if options.json else None, errors="backslashreplace")
    if options.json:
        for _, _, verdict in judged:
            print(json.dumps(verdict.as_dict(), ensure_ascii=False))
    else:
        _report(judged)
    return PASSED if all(verdict.passed for _, _, verdict in judged) else FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="replyqa verify",
        description="Gate the cases in a JSON Lines file. Needs no database or model.",
        epilog="Exits with 0 if every reply passes, 1 if any fails and 2 on bad input.",
    )
    parser.add_argument("file", metavar="FILE", help="one case a line, in UTF-8; - is standard input")
    parser.add_argument(
        "--profile", choices=gate.PROFILES, default="service", help="for cases that name none (default: service)"
    )
    parser.add_argument("--json", action="store_true", help="print one verdict a line, in the order of the cases")
    return parser


def _read(file: str) -> str:
    try:
        return (sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()).decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line}: This is not UTF-8 text. Save the file as UTF-8.") from None


def _judge(text: str, policy: gate.Policy) -> Iterator[tuple[int, str, gate.Verdict]]:
    """Each case's line number, reply and verdict."""
    if not text.strip():
        raise InputError("There are no cases in it.")
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        if not line.strip():
            continue
        try:
            case = json.loads(line)
        except (ValueError, RecursionError) as error:
            where = f", column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
            raise InputError(
                f"line {number}{where}: Not valid JSON. Write each case as one object on one line."
            ) from None
        try:
            verdict = gate.verify(case, policy)
        except gate.CaseError as error:
            raise InputError(f"line {number}: {error}") from None
        yield number, case["reply"] or "", verdict


def _report(judged: Sequence[tuple[int, str, gate.Verdict]]) -> None:
    console = Console(highlight=False)
    for number, reply, verdict in judged:
        name = f"line {number}" if verdict.id is None else _printable(f"{verdict.id} (line {number})")
        mark = ("PASS", "bold green") if verdict.passed else ("FAIL", "bold red")
        console.print(Text.assemble(mark, f" {name}  ", (f"{verdict.scenario}, score {verdict.quality_score}", "dim")))
        failures = [check for check in verdict.quality_checks if not check.passed]
        if not verdict.passed and reply.strip():
            quoted = Text(_printable(reply))
            for start, end in (span for check in failures for span in check.spans):
                quoted.stylize("red underline", start, end)
            console.print(Padding.indent(Text.assemble("> ", quoted), 5))
        remarks: list[gate.CheckResult | gate.Note] = [*failures, *verdict.notes]
        for remark in remarks:
            console.print(Padding.indent(Text.assemble((remark.id, "bold"), f": {_printable(remark.note)}"), 5))
    passed = sum(verdict.passed for _, _, verdict in judged)
    console.print(f"\n{passed} passed, {len(judged) - passed} failed")


def _printable(text: str) -> str:
    """The same length, without the control characters by which a reply could drive the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
