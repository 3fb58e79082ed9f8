"""What a check reports, and how that becomes a note."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from audit.gate.lexicon.files import read_notes
from audit.gate.reading.passage import Passage
from audit.gate.verdict import Span

NOTES = read_notes()
_MAX_SENTENCES = 4
_MAX_QUOTE = 80


class Stretch(Protocol):
    """Part of the reply's normalised text: a clause, a sentence, a value or a `Words`."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Words(NamedTuple):
    start: int
    end: int


class Finding(NamedTuple):
    """`note` is a key in the check's table of notes.toml. Its text may use `{quote}` and the keys of `details`."""

    note: str
    where: Stretch | None = None
    details: Mapping[str, object] = {}


def explain(table: str, findings: Iterable[Finding], reply: Passage, language: str) -> tuple[str, tuple[Span, ...]]:
    """One note for all the findings, and their spans in the reply as it was given."""
    sentences: dict[str, None] = {}
    spans: set[Span] = set()
    for finding in findings:
        start, end = reply.span(finding.where.start, finding.where.end) if finding.where else (0, 0)
        if start < end:
            spans.add((start, end))
        if len(sentences) < _MAX_SENTENCES:
            wording = NOTES[language][f"{table}.{finding.note}"]
            sentences[wording.format(quote=shortened(reply.original[start:end]), **finding.details)] = None
    return NOTES[language]["between_sentences"].join(sentences), tuple(sorted(spans))


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_QUOTE else f"{text[: _MAX_QUOTE - 1]}…"
