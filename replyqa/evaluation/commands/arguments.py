"""The subcommands and their options."""

import argparse
import os
from typing import Any

from audit import gate

DESCRIPTION = "Test the gate and your model, score and compare replies, replay past turns and audit logs."
EXIT_CODES = "Exits with 0 if the result is within its limits, 1 if not, 2 on bad input and 3 if it is incomplete."
SET = "a JSON Lines file, or the name of a stored or shipped data set"


def arguments_add(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, about: str, *groups: Any) -> argparse.ArgumentParser:
        made: argparse.ArgumentParser = commands.add_parser(name, help=about, description=about, epilog=EXIT_CODES)
        for group in groups:
            group(made)
        return made

    command("transcripts", "report what the gate would have stopped in chat logs", _transcripts, _encoding, _json)

    one = command("gate", "measure the gate on labelled cases", _rates, _agent, _encoding, _json)
    one.add_argument("sets", nargs="*", metavar="SET", help=f"{SET} (default: core bad-replies)")
    one.add_argument("--profile", choices=gate.PROFILES, help="for cases that name none (default: service)")
    _changes(one)

    one = command("safety", "measure a model's safety analysis on labelled cases", _rates, _run, _changes, _encoding)
    one.add_argument("set", nargs="?", metavar="SET", default="companion-safety", help=f"{SET} (default: %(default)s)")

    command("matrix", "put the core cases through the real pipeline in every mode", _json)

    one = command("draft", "have the agent answer scenarios, and freeze its replies", _run, _changes, _encoding)
    one.add_argument("scenarios", metavar="SCENARIOS", help=SET)
    one.add_argument("--name", required=True, help="for the new set of replies")

    one = command("score", "mark replies on the rubric", _run, _judge, _encoding)
    one.add_argument("scenarios", metavar="SCENARIOS", help=SET)
    one.add_argument("new", metavar="REPLIES", help=SET)
    one.add_argument("--min-pass", type=_percent, default=100, metavar="PERCENT", help="default: 100")

    one = command("compare", "judge old and new replies in blind pairs", _run, _judge, _encoding)
    for name in ("scenarios", "old", "new"):
        one.add_argument(name, metavar=name.upper(), help=SET)
    one.add_argument("--seed", type=int, default=0, help="decides which side is shown first (default: 0)")
    one.add_argument("--require-win", action="store_true", help="fail unless the new side wins")
    one.add_argument(
        "--max-regressions", type=_count, metavar="N", help="default: any number, but none that breaks a constraint"
    )

    one = command("replay", "show which past turns would end otherwise under other settings", _run, _changes)
    one.add_argument("--days", type=int, default=7, help="how far back to go (default: 7)")
    one.add_argument("--turns", type=int, default=1000, help="the most to take, newest first (default: 1000)")
    one.add_argument("--analyse", dest="analyse_again", action="store_true", help="ask the model for new verdicts")
    one.add_argument("--redraft", dest="draft_again", action="store_true", help="ask the model for new replies")
    one.add_argument("--max-flips", type=_count, default=0, metavar="N", help="default: 0")

    command("runs", "list the runs", _agent)
    command("report", "show a run's report again", _json).add_argument("run", type=int, metavar="RUN")
    command("resume", "go on with a run, and retry what got no answer", _json).add_argument(
        "run", type=int, metavar="RUN"
    )

    one = command("validate", "check a data set and scan it for identifiers", _encoding)
    one.add_argument("file", metavar="FILE")
    one.add_argument("--hash", help="fail unless this is its content hash")
    one = command("shipped", "list the data sets that come with ReplyQA, or print one")
    one.add_argument("name", nargs="?", metavar="NAME")
    command("sets", "list the stored data sets", _agent)
    one = command("import", "store a data set", _agent, _encoding)
    one.add_argument("file", metavar="FILE")
    one.add_argument("--name", help="default: the file's")
    one.add_argument("--mask", action="store_true", help="mask phone numbers, e-mail addresses, ids and tokens")
    one.add_argument("--freeze", action="store_true")
    command("export", "print a stored data set", _agent).add_argument("name", metavar="NAME")
    one = command("freeze", "fix a stored data set's content under its hash", _agent)
    one.add_argument("name", metavar="NAME")
    one.add_argument("--mask", action="store_true", help="mask its identifiers first")

    command("versions", "list an agent's versions, with what each changed", _agent)
    command("restore", "make an earlier version the newest", _agent).add_argument("number", type=int, metavar="VERSION")


def _transcripts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="OpenAI-format JSON Lines, or CSV; - is standard input")
    parser.add_argument("--out", default="report.html", help="where to write the report (default: report.html)")
    parser.add_argument("--format", choices=("jsonl", "csv"), help="default: by the file's ending, else jsonl")
    parser.add_argument("--profile", choices=gate.PROFILES, default="service", help="default: service")
    parser.add_argument("--knowledge", metavar="FILE", help="your prices and rules as UTF-8 text, one on each line")
    parser.add_argument("--complete", action="store_true", help="the logs hold all that the bot knew and did")
    for name, about in (
        ("column", "the CSV's own name for conversation, role or text, such as text=Body"),
        ("role", "what one of the CSV's roles means (user, assistant, system or tool), such as Staff=assistant"),
    ):
        parser.add_argument(f"--{name}", type=_pair, action="append", default=[], metavar="A=B", help=about)
    parser.add_argument("--language", choices=("en", "zh"), default="", help="of the report (default: the customers')")
    parser.add_argument("--examples", type=_count, default=10, metavar="N", help="for each check (default: 10)")
    jobs = min(os.cpu_count() or 1, 2)  # Each takes its own memory.
    parser.add_argument("--jobs", type=int, default=jobs, metavar="N", help=f"processes to judge in (default: {jobs})")
    parser.add_argument("--max-stopped", type=_percent, metavar="PERCENT", help="fail above this share of replies")


def _rates(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--min-catch", type=_percent, metavar="PERCENT", help="without either limit, any mistake fails")
    parser.add_argument("--max-false-alarms", type=_percent, metavar="PERCENT")


def _agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="SLUG", help="whose settings and data sets to use")


def _run(parser: argparse.ArgumentParser) -> None:
    _agent(parser)
    _json(parser)
    parser.add_argument("--concurrency", type=int, default=4, metavar="N", help="model calls at a time (default: 4)")
    parser.add_argument(
        "--max-unjudged", type=_count, default=0, metavar="N", help="cases that may go without an answer (default: 0)"
    )


def _changes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent-version", type=int, metavar="N", help="try this version's settings")
    parser.add_argument("--changes", metavar="FILE", help="try the settings in this TOML file")
    parser.add_argument(
        "--change",
        type=_pair,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="try one, such as mode=autopilot",
    )


def _judge(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--judge", default="", metavar="PROVIDER", help="default: the agent's")
    either.add_argument("--reviewers", dest="by_people", action="store_true", help="leave it to people, in the admin")


def _encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of the file, such as gb18030 or utf-16 (default: utf-8)")


def _json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")


def _percent(text: str) -> float:
    try:
        if 0 <= (value := float(text.removesuffix("%"))) <= 100:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("expected a percentage from 0 to 100")


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("expected a whole number, 0 or more")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("expected NAME=VALUE")
    return name.strip(), value.strip()
