"""Pointing at parts of a text. It is cut up here, since JavaScript counts offsets differently from Python."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from rapidfuzz.distance import Indel

from replyqa.admin.customer_text import customer_text
from replyqa.admin.labels import CHECK_LABELS, REMARK_LABELS

# A number, a word in a script that has spaces, or any one character: Chinese is compared character by character.
TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[A-Za-zÀ-ԯ]+(?:['’][a-z]+)?|\s+|.", re.DOTALL)


@dataclass(frozen=True)
class Finding:
    number: int
    label: str
    note: str
    stops: bool  # Whether it holds the reply by itself.
    spans: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Stretch:
    text: str
    findings: Sequence[Finding]
    starts: Sequence[int]  # The numbers of the findings that begin here.

    @property
    def stops(self) -> bool:
        return any(finding.stops for finding in self.findings)


def findings_of(verdict: Mapping[str, Any]) -> list[Finding]:
    """A stored verdict's failed checks and remarks, numbered, with those that hold the reply first."""
    found = [(check, check["hard"]) for check in verdict["quality_checks"] if not check["passed"]]
    found += [(remark, remark["id"] == "unchecked_language") for remark in verdict["notes"]]
    labels = CHECK_LABELS | REMARK_LABELS
    return [
        Finding(number, str(labels.get(one["id"], one["id"])), one["note"], stops, one["spans"])
        for number, (one, stops) in enumerate(sorted(found, key=lambda pair: not pair[1]), start=1)
    ]


def stretches_of(text: str, findings: Sequence[Finding]) -> list[Stretch]:
    """The whole text, cut wherever a finding begins or ends, so that overlapping ones need no nested marks."""
    text = customer_text(text)
    edges = {0, len(text)} | {edge for finding in findings for span in finding.spans for edge in span}
    return [
        Stretch(
            text[start:end],
            [finding for finding in findings if any(first <= start < last for first, last in finding.spans)],
            [finding.number for finding in findings if any(first == start for first, _ in finding.spans)],
        )
        for start, end in pairwise(sorted(edges))
    ]


@dataclass
class Change:
    kept: str = ""
    removed: str = ""
    added: str = ""


def changes_between(before: str, after: str) -> list[Change]:
    """Runs of text that was kept, each followed by what was removed and what was added there."""
    old, new = TOKEN.findall(customer_text(before)), TOKEN.findall(customer_text(after))
    steps = Indel.opcodes(old, new)
    changes = [Change()]
    for position, step in enumerate(steps):
        removed, added = "".join(old[step.src_start : step.src_end]), "".join(new[step.dest_start : step.dest_end])
        # A lone space or character between two changes matches by chance, and would shred a rewritten phrase.
        by_chance = 0 < position < len(steps) - 1 and len(removed.strip()) < 2
        if step.tag == "equal" and not by_chance:
            changes.append(Change(kept=removed))
        else:
            changes[-1].removed += removed
            changes[-1].added += added
    return [change for change in changes if change != Change()]
