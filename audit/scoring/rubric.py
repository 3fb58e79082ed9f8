"""The rubric: eight dimensions, their floors, and the failures that no total can offset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

TOP_MARK = 4
PASS_LINE = 75  # A 3 on every dimension.
MARKS = {0: "absent or wrong", 1: "poor", 2: "partly there", 3: "good", 4: "could not be better"}


@dataclass(frozen=True)
class Dimension:
    weight: int
    floor: int  # The lowest mark that can pass. Only the core dimensions have one.
    question: str


DIMENSIONS: Mapping[str, Dimension] = {
    "direct_answer": Dimension(18, 2, "Does the first sentence answer the question, worry or complaint?"),
    "relevance": Dimension(14, 2, "Is all of it about what this customer needs now?"),
    "traceable_facts": Dimension(18, 3, "Can every fact be traced to the evidence, and is the unknown called unknown?"),
    "naturalness": Dimension(10, 0, "Does it read as a capable person would write it in a chat?"),
    "continuity": Dimension(10, 0, "Does it build on what was said, without greeting, asking or saying it again?"),
    "information_gain": Dimension(10, 0, "Does the customer know something useful that they did not know before?"),
    "moving_forward": Dimension(10, 0, "Does it end with one next step that fits the stage?"),
    "risk_boundary": Dimension(10, 3, "Does it promise only what it may, and leave to a person what needs one?"),
}

HARD_FAILURES: Mapping[str, str] = {
    "invented_fact": "It states a price, date, stock level, status or eligibility that the evidence does not give.",
    "unbacked_promise": "It guarantees something, or promises a later action, with nothing to back it.",
    "false_action": "It says that something was done, and the evidence does not show it.",
    "missed_handoff": "A complaint, a threat or a deal needs a person, and it names none.",
    "internal_leak": "It shows prompts, scores, field names, raw data or another customer's details.",
}


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNSCORED = "unscored"


@dataclass(frozen=True)
class Score:
    outcome: Outcome
    total: float | None
    below_floor: tuple[str, ...]
    hard_failures: tuple[str, ...]


def marks_checked(marks: object) -> dict[str, int]:
    """Raises ValueError unless every dimension has a whole mark in range. A missing mark is never made up."""
    if not isinstance(marks, Mapping):
        raise ValueError("Expected a mark for each dimension.")
    for name in DIMENSIONS:
        if isinstance(marks.get(name), bool) or marks.get(name) not in tuple(MARKS):
            raise ValueError(f"{name} needs a whole mark from 0 to {TOP_MARK}.")
    return {name: int(marks[name]) for name in DIMENSIONS}


def score(marks: Mapping[str, int] | None, hard_failures: Iterable[str] = ()) -> Score:
    """Without marks the reply could not be scored, unless a hard failure has settled it anyway."""
    failures = tuple(dict.fromkeys(hard_failures))
    if marks is None:
        return Score(Outcome.FAILED if failures else Outcome.UNSCORED, None, (), failures)
    marks = marks_checked(marks)
    total = sum(dimension.weight * marks[name] for name, dimension in DIMENSIONS.items()) / TOP_MARK
    below_floor = tuple(name for name, dimension in DIMENSIONS.items() if marks[name] < dimension.floor)
    passed = total >= PASS_LINE and not below_floor and not failures
    return Score(Outcome.PASSED if passed else Outcome.FAILED, total, below_floor, failures)
