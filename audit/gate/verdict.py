"""What the gate returns. Every span is a pair of offsets into the reply as it was given."""

from dataclasses import dataclass
from typing import Any

Span = tuple[int, int]


@dataclass(frozen=True)
class CheckResult:
    id: str
    passed: bool
    weight: int
    hard: bool
    note: str = ""
    spans: tuple[Span, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "spans": [list(span) for span in self.spans]}


@dataclass(frozen=True)
class Note:
    """A remark that is no check: `conditional_offer`, or `unchecked_language`, which stops the reply."""

    id: str
    note: str
    spans: tuple[Span, ...] = ()

    @property
    def stops_reply(self) -> bool:
        return self.id == "unchecked_language"

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "spans": [list(span) for span in self.spans]}


@dataclass(frozen=True)
class Verdict:
    id: str | int | None
    passed: bool
    quality_score: int
    scenario: str
    hard_failure_ids: tuple[str, ...]
    quality_checks: tuple[CheckResult, ...]
    notes: tuple[Note, ...] = ()

    @property
    def advice(self) -> list[str]:
        """What to change: the notes of the failed checks, then the notes that stop the reply."""
        failures = [check.note for check in self.quality_checks if not check.passed]
        return failures + [note.note for note in self.notes if note.stops_reply]

    def as_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "hard_failure_ids": list(self.hard_failure_ids),
            "quality_checks": [check.as_dict() for check in self.quality_checks],
            "notes": [note.as_dict() for note in self.notes],
        }


@dataclass(frozen=True)
class Plan:
    """What the reply to a turn should be made of."""

    scenario: str
    blocks: tuple[str, ...]
    opening: str
    at_risk: bool
    high_intent: bool
    next_steps: tuple[str, ...]


@dataclass(frozen=True)
class Promise:
    """A later action that the reply promises and no evidence backs."""

    action: str
    text: str
    span: Span
