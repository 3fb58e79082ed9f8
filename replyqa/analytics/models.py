from django.db import models

from replyqa.agents.models import Agent


class Tally(models.Model):
    """What erased rows added to one figure in one quarter of an hour. It names no contact, conversation or message."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="tallies")
    start = models.DateTimeField()
    figure = models.CharField(max_length=60)
    amount = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["start", "agent", "figure"], name="one_tally_per_quarter")]

    def __str__(self) -> str:
        return f"{self.figure} {self.amount}"


class Rollup(models.Model):
    """An agent's figures for a block of time. Only a copy: if all are deleted, they are counted again."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="rollups")
    start = models.DateTimeField()
    quarters = models.PositiveSmallIntegerField(help_text="Its length, in quarters of an hour.")
    figures = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["quarters", "start", "agent"], name="one_rollup_per_block")]

    def __str__(self) -> str:
        return f"{self.start} +{self.quarters}"


class LateChange(models.Model):
    """A row of this quarter of an hour changed, so roll-ups that cover it are not used until it is counted again.

    Each change has its own row. One that commits during a count is then still there after it, and nothing is locked.
    """

    start = models.DateTimeField()

    def __str__(self) -> str:
        return str(self.start)
