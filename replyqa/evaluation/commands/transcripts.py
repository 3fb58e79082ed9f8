"""`replyqa eval transcripts`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from audit import gate
from replyqa.core.errors import InvalidInput
from replyqa.evaluation.commands.limits import limits_of
from replyqa.evaluation.commands.terminal import Options, opened, progress_bar, report_print, say
from replyqa.evaluation.files import BadLine, text_lines
from replyqa.evaluation.reports.parts import Phrase, Report, Table
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.transcripts.csv_logs import COLUMNS, ROLES, csv_logs
from replyqa.evaluation.transcripts.json_logs import json_logs
from replyqa.evaluation.transcripts.judging import NEEDS_ACTIONS, Terms
from replyqa.evaluation.transcripts.log import Log
from replyqa.evaluation.transcripts.page import page
from replyqa.evaluation.transcripts.summary import BAD_LINES_KEPT, Summary
from replyqa.evaluation.transcripts.workers import logs_judged

MOST_JOBS = 32


def transcripts(options: Options) -> int:
    file, out = options["file"], Path(options["out"])
    _check(options, out)
    terms = Terms(gate.Policy(profile=options["profile"]), _knowledge(options["knowledge"]), options["complete"])
    summary = Summary(terms.policy, examples=options["examples"])
    with opened(file) as source, progress_bar() as bar:
        task = bar.add_task("Replies", total=None)
        for reply in logs_judged(_readable(_logs(source, options), summary, file), terms, jobs=options["jobs"]):
            summary.add(reply)
            bar.advance(task)
        if not summary.replies:
            hint = " If it is CSV, add --format csv." if summary.bad_line_count and not _is_csv(options) else ""
            raise InvalidInput(f"No reply to a customer's message was found in it.{hint}")
    html = page(summary, name=Path(file).name if file != "-" else "stdin", language=options["language"])
    try:
        out.write_text(html, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InvalidInput(f"{error.strerror}.", field=str(out)) from None
    code = report_print(_report(summary), limits_of(options), as_json=options["json"])
    if any(summary.checks[name].unjudged for name in NEEDS_ACTIONS & summary.checks.keys()):
        say(
            "Some checks had no evidence to go by. If the logs hold all that the bot knew and did, add --complete.",
            error=True,
        )
    say(f"Wrote {out}", error=True)
    return code


def _check(options: Options, out: Path) -> None:
    """Before the long part."""
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise InvalidInput("The report can't be written there.", field=str(out))
    if any(name and out.resolve() == Path(name).resolve() for name in (options["file"], options["knowledge"])):
        raise InvalidInput("The report would overwrite what it reads.", field="--out")
    if Path(options["file"]).suffix.lower() in (".xlsx", ".xls"):
        raise InvalidInput("Save the sheet as CSV (UTF-8) first.", field=options["file"])
    if not 1 <= options["jobs"] <= MOST_JOBS:
        raise InvalidInput(f"Expected 1 to {MOST_JOBS}.", field="--jobs")
    if not dict(options["column"]).keys() <= COLUMNS.keys():
        raise InvalidInput(f"Before the = goes one of: {', '.join(COLUMNS)}.", field="--column")
    if not set(dict(options["role"]).values()) <= set(ROLES.values()):
        raise InvalidInput(f"After the = goes one of: {', '.join(dict.fromkeys(ROLES.values()))}.", field="--role")


def _knowledge(file: str | None) -> list[Json]:
    if not file:
        return []
    with opened(file) as source:
        lines = source.read().decode("utf-8-sig").splitlines()
    return [{"kind": "knowledge", "content": line.strip()} for line in lines if line.strip()]


def _is_csv(options: Options) -> bool:
    return (options["format"] or Path(options["file"]).suffix.lower()[1:]) in ("csv", "tsv")


def _logs(source: IO[bytes], options: Options) -> Iterator[Log | BadLine]:
    encoding = options["encoding"]
    lines = text_lines(source, encoding)
    if _is_csv(options):
        return csv_logs(lines, encoding, columns=dict(options["column"]), roles=dict(options["role"]))
    return json_logs(lines, encoding)


def _readable(entries: Iterator[Log | BadLine], summary: Summary, file: str) -> Iterator[Log]:
    for entry in entries:
        if isinstance(entry, Log):
            summary.conversations += 1
            yield entry
            continue
        summary.add_bad_line(entry)
        if summary.bad_line_count <= BAD_LINES_KEPT:
            say(f"{file}: {entry}", error=True)


def _report(summary: Summary) -> Report:
    rows = [(name, check.rate, check.unjudged) for name, check in summary.checks.items()]
    columns = {"check": Phrase("Check"), "failed": Phrase("Failed"), "unjudged": Phrase("Not judged")}
    return Report(
        {
            "replies": (Phrase("Replies"), summary.replies),
            "conversations": (Phrase("Conversations"), summary.conversations),
            "stopped": (Phrase("Would have been stopped"), summary.stopped_rate),
            "serious": (Phrase("For a fact, promise, action or leak"), summary.serious_rate),
            "other_language": (Phrase("In a language that the gate can't read"), summary.unreadable),
            "bad_lines": (Phrase("Lines that could not be read"), summary.bad_line_count),
        },
        {"by_check": Table(Phrase("By check"), columns, rows)},
    )
