"""How well a detector tells bad cases from good ones."""

from dataclasses import dataclass

from audit.scoring.statistics import Rate


@dataclass
class Detection:
    """A case that could not be judged is in neither rate."""

    caught: int = 0
    missed: int = 0
    false_alarms: int = 0
    let_through: int = 0
    unjudged_bad: int = 0
    unjudged_good: int = 0

    def add(self, *, bad: bool, right: bool | None) -> None:
        if bad:
            self.caught += right is True
            self.missed += right is False
            self.unjudged_bad += right is None
        else:
            self.let_through += right is True
            self.false_alarms += right is False
            self.unjudged_good += right is None

    @property
    def catch_rate(self) -> Rate:
        return Rate(self.caught, self.caught + self.missed)

    @property
    def false_alarm_rate(self) -> Rate:
        return Rate(self.false_alarms, self.false_alarms + self.let_through)

    @property
    def unjudged(self) -> int:
        return self.unjudged_bad + self.unjudged_good
