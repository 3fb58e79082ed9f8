"""The audit as one HTML file that loads nothing and runs nothing."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby

import jinja2

from replyqa.evaluation.reports.parts import shown
from replyqa.evaluation.transcripts.judging import NEEDS_ACTIONS, NEEDS_EVIDENCE, Reply
from replyqa.evaluation.transcripts.summary import SERIOUS, Summary
from safety import deidentify

LANGUAGES = ("en", "zh")
LONGEST_QUOTE = 2000
_HERE = files("replyqa.evaluation.transcripts")


@dataclass(frozen=True)
class Example:
    conversation: str
    line: int
    message: str
    pieces: list[tuple[str, bool]]  # The reply, and whether each stretch is at fault.
    note: str


def page(summary: Summary, *, name: str, language: str = "") -> str:
    """Without `language`, it is the one that most customers wrote in."""
    chinese = summary.languages["zh-hans"] + summary.languages["zh-hant"]
    language = language or ("zh" if chinese > summary.languages["en"] else "en")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"shown": shown, "number": "{:,}".format, "example": _example}
    return environment.from_string((_HERE / "report.html").read_text(encoding="utf-8")).render(
        name=name,
        summary=summary,
        checks=sorted(summary.checks.items(), key=lambda item: (item[0] not in SERIOUS, -item[1].failed.count)),
        lacks=dict.fromkeys(NEEDS_EVIDENCE, "evidence")
        | dict.fromkeys([*NEEDS_ACTIONS, "risk_handoff"], "actions")
        | {"human_boundary": "flag"},
        words=tomllib.loads((_HERE / f"wording-{language}.toml").read_text(encoding="utf-8")),
    )


def _example(reply: Reply, check_id: str) -> Example:
    check = next(check for check in reply.verdict.quality_checks if check.id == check_id)
    text, note = _hidden(reply.text), check.note
    for found in deidentify.find(reply.text):  # A note quotes the reply, maybe without the word that gave it away.
        note = note.replace(reply.text[found.start : found.end], text[found.start : found.end])
    at_fault = {place for start, end in check.spans for place in range(start, min(end, LONGEST_QUOTE))}
    stretches = groupby(enumerate(_cut(text)), key=lambda pair: pair[0] in at_fault)
    pieces = [("".join(char for _, char in stretch), marked) for marked, stretch in stretches]
    return Example(_hidden(reply.conversation), reply.line, _cut(_hidden(reply.message)), pieces, _hidden(note))


def _hidden(text: str) -> str:
    """Reports get passed around. The length stays the same, so that the gate's spans still fit."""
    for found in deidentify.find(text):
        text = text[: found.start] + "•" * (found.end - found.start) + text[found.end :]
    return text


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"
