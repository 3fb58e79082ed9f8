"""Blind pairs: which side is shown first, and who won."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from audit.scoring.rubric import DIMENSIONS
from audit.scoring.statistics import CONFIDENCE, Rate, sign_test

OLD, NEW, TIE = "old", "new", "tie"
OVERALL = "overall"
ASPECTS = (OVERALL, *DIMENSIONS)
CHOICES = ("first", "second", TIE)

Preference = Mapping[str, str]  # From each aspect to OLD, NEW or TIE.


def order(seed: int, pair_id: str) -> tuple[str, str]:
    """The sides as they are shown. It depends on no other pair, so a resumed run shows the same."""
    return (OLD, NEW) if sha256(f"{seed}:{pair_id}".encode()).digest()[0] % 2 else (NEW, OLD)


def unblind(choices: Mapping[str, object], shown: Sequence[str]) -> Preference:
    """Turn choices of position into sides. Raises ValueError unless every aspect has one of CHOICES."""
    sides = dict(zip(CHOICES, (*shown, TIE), strict=True))
    for aspect in ASPECTS:
        if choices.get(aspect) not in CHOICES:
            raise ValueError(f"{aspect} needs one of: {', '.join(CHOICES)}.")
    return {aspect: sides[str(choices[aspect])] for aspect in ASPECTS}


def in_both_orders(one: Preference, other: Preference) -> Preference:
    """A side wins only what it wins in both positions, so a judge's taste for a position decides nothing."""
    return {aspect: one[aspect] if one[aspect] == other[aspect] else TIE for aspect in ASPECTS}


def by_majority(votes: Sequence[Preference]) -> Preference:
    """Several people's votes on one pair still count as one pair."""
    leads = {aspect: sum((vote[aspect] == NEW) - (vote[aspect] == OLD) for vote in votes) for aspect in ASPECTS}
    return {aspect: NEW if lead > 0 else OLD if lead < 0 else TIE for aspect, lead in leads.items()}


def margin(preference: Preference) -> int:
    """The dimensions that the new side won, less those it lost."""
    return sum((preference[name] == NEW) - (preference[name] == OLD) for name in DIMENSIONS)


@dataclass(frozen=True)
class Standing:
    new: int
    old: int
    ties: int

    @property
    def win_rate(self) -> Rate:
        """The new side's share of the pairs that had a winner."""
        return Rate(self.new, self.new + self.old)

    @property
    def p_value(self) -> float:
        return sign_test(self.new, self.old)

    @property
    def winner(self) -> str | None:
        if self.p_value >= 1 - CONFIDENCE:
            return None
        return NEW if self.new > self.old else OLD


def standings(preferences: Iterable[Preference]) -> dict[str, Standing]:
    counts = Counter((aspect, preference[aspect]) for preference in preferences for aspect in ASPECTS)
    return {aspect: Standing(counts[aspect, NEW], counts[aspect, OLD], counts[aspect, TIE]) for aspect in ASPECTS}
