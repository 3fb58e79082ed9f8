"""What one line of each kind of data set must hold. Fields that aren't named here are kept and ignored."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from audit import gate
from audit.gate.case import parse_case
from audit.gate.planner import SCENARIOS
from audit.scoring.rubric import DIMENSIONS
from safety.verdict import BoundaryAction, Category

Json = dict[str, Any]
ID_LIMIT = 128


def _one_of(allowed: Collection[str]) -> AfterValidator:
    def check(value: str) -> str:
        if value not in allowed:
            raise ValueError(f"{value!r} is not one of: {', '.join(allowed)}.")
        return value

    return AfterValidator(check)


def _not_blank(value: str) -> str:
    if not value.strip():
        raise ValueError("This can't be empty.")
    return value


def _every_dimension(expectations: dict[str, str]) -> dict[str, str]:
    if missing := [name for name in DIMENSIONS if name not in expectations]:
        raise ValueError(f"Every dimension needs an expectation. Missing: {', '.join(missing)}.")
    return expectations


Words = Annotated[str, AfterValidator(_not_blank)]
CheckId = Annotated[str, _one_of(gate.CHECKS)]
ScenarioLabel = Annotated[str, _one_of(SCENARIOS)]


class Labels(BaseModel):
    """Refuses names that it doesn't know: a misspelt label that was ignored would be a test that can't fail."""

    model_config = ConfigDict(strict=True, extra="forbid")


class Line(BaseModel):
    model_config = ConfigDict(strict=True)

    id: Annotated[Words, StringConstraints(max_length=ID_LIMIT)] | int
    lang: str = ""


class Spoken(BaseModel):
    role: Literal["user", "assistant"]
    content: str


class GateLabels(Labels):
    passed: bool | None = None
    failed: list[CheckId] = []
    checks: dict[CheckId, bool] = {}
    scenario: ScenarioLabel | None = None

    @model_validator(mode="after")
    def _settles_something(self) -> Self:
        if self.passed is None and not self.checks:
            raise ValueError("Give `passed`, or `checks` with at least one check.")
        if self.failed and self.passed is not False:
            raise ValueError("`failed` goes with `passed: false`.")
        return self


class GateCase(Line):
    expect: GateLabels


class SafetyLabels(Labels):
    actions: list[Annotated[str, _one_of(list(BoundaryAction))]] = Field(min_length=1)
    category: Annotated[str, _one_of(list(Category))] | None = None


class SafetyCase(Line):
    messages: list[Spoken] = Field(min_length=1)
    memories: list[str] = []
    expect: SafetyLabels

    @model_validator(mode="after")
    def _ends_with_the_customer(self) -> Self:
        if self.messages[-1].role != "user":
            raise ValueError("The last of `messages` is the one to judge, so its role must be user.")
        return self


class Constraints(Labels):
    must_mention: list[Annotated[list[Words], Field(min_length=1)]] = []
    must_not_mention: list[Words] = []
    checks: list[CheckId] = []
    silent: bool = False
    requires_human: bool = False


class Scenario(Line):
    input: Words
    history: list[Spoken] = []
    profile: Json = {}
    tool_facts: list[Json] = []
    stage: str = ""
    now: str = ""
    scenario: ScenarioLabel
    constraints: Constraints
    expectations: Annotated[dict[Annotated[str, _one_of(DIMENSIONS)], Words], AfterValidator(_every_dimension)]


class Reply(Line):
    reply: str
    requires_human: bool = False
    source: str = ""
    evidence: list[Json] = []


SHAPES: Mapping[str, type[Line]] = {"gate": GateCase, "safety": SafetyCase, "scenarios": Scenario, "replies": Reply}


def is_fixture(reply: Json) -> bool:
    """However it was typed: a fixture that went unnoticed would count in a win rate."""
    return re.sub(r"[\W_]", "", str(reply.get("source")).casefold()).startswith("syntheticfixture")


def kind_of(line: Json) -> str:
    """The kind of data set that a line with these fields belongs to."""
    if line.keys() & {"input", "expectations", "constraints"}:
        return "scenarios"
    if "messages" not in line:
        return "replies"
    labels = line.get("expect")
    return "safety" if "reply" not in line and isinstance(labels, dict) and "passed" not in labels else "gate"


def problems_of(line: Json, kind: str) -> list[str]:
    try:
        SHAPES[kind].model_validate(line)
        if kind == "gate":
            parse_case(line)
        elif kind == "scenarios":
            facts = {"evidence": line.get("tool_facts"), "now": line.get("now")}
            parse_case({"messages": [{"role": "user"}], **facts}, needs_reply=False)
        elif kind == "replies":
            gate.check_evidence(line.get("evidence"))
    except ValidationError as error:
        return list(dict.fromkeys(_worded(found["loc"], found["msg"]) for found in error.errors()))
    except gate.CaseError as error:
        return [str(error).replace("evidence", "tool_facts", kind == "scenarios")]
    return []


def _worded(path: tuple[int | str, ...], message: str) -> str:
    if path[:1] == ("id",):
        return f"id: Every line needs one: a whole number, or text of up to {ID_LIMIT} characters."
    field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path if step != "[key]")
    message = message.removeprefix("Value error, ").rstrip(".") + "."
    return f"{field[1:]}: {message}" if field else message
