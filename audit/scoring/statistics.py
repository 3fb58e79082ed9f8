"""Rates with their uncertainty."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


@dataclass(frozen=True)
class Rate:
    count: int
    total: int

    def __post_init__(self) -> None:
        if not 0 <= self.count <= self.total:
            raise ValueError(f"{self.count} of {self.total} is not a rate.")

    @property
    def share(self) -> float | None:
        """None when nothing was counted, which is neither 0% nor 100%."""
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval, which stays honest for few cases and at 0% and 100%."""
        if not self.total:
            return 0.0, 1.0
        widened = self.total + _Z**2
        centre = (self.count + _Z**2 / 2) / widened
        margin = _Z * sqrt(self.count * (self.total - self.count) / self.total + _Z**2 / 4) / widened
        return (centre - margin if self.count else 0.0), (centre + margin if self.count < self.total else 1.0)


def sign_test(wins: int, losses: int) -> float:
    """The chance of a split at least this uneven, either way, if both sides were equally good."""
    trials = wins + losses
    tail, ways = 0, 1
    for count in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (trials - count) // (count + 1)
    return min(1.0, 2 * tail / (1 << trials))
