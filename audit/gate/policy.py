"""An agent's settings for the gate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from audit.gate.contract import CHECKS, PROFILE_CHECKS, PROFILES, WORD_LISTS

Mode = Literal["hard", "soft", "off"]


@dataclass(frozen=True)
class Stage:
    """A stage of an agent's playbook, and the steps that move a customer on from it."""

    name: str
    next_steps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Policy:
    """Raises ValueError for a profile, check, mode or word list that does not exist."""

    profile: str = "service"
    threshold: int = 75
    modes: Mapping[str, Mode] = field(default_factory=dict)
    weights: Mapping[str, int] = field(default_factory=dict)
    max_chinese_characters: int = 300
    max_english_words: int = 150
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    business_goal: str = ""
    stages: Sequence[Stage] = ()

    def __post_init__(self) -> None:
        for what, given, known in (
            ("profile", [self.profile], PROFILES),
            ("check", [*self.modes, *self.weights], CHECKS),
            ("mode", self.modes.values(), ("hard", "soft", "off")),
            ("word list", self.words, WORD_LISTS),
        ):
            for name in given:
                if name not in known:
                    raise ValueError(f"Unknown {what} {name!r}. Use one of: {', '.join(known)}.")
        if any(weight < 0 for weight in self.weights.values()):
            raise ValueError("A weight cannot be negative.")
        if any(isinstance(phrases, str) for phrases in self.words.values()):
            raise ValueError("A word list is a list of phrases, not one text.")

    def mode_of(self, check_id: str) -> Mode:
        return self.modes.get(check_id) or ("hard" if check_id in PROFILE_CHECKS[self.profile] else "off")

    def weight_of(self, check_id: str) -> int:
        return self.weights.get(check_id, CHECKS[check_id].weight)

    def next_steps(self, stage: str | None) -> tuple[str, ...]:
        return next((tuple(known.next_steps) for known in self.stages if known.name == stage), ())
