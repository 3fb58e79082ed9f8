from django.db import models

from replyqa.agents.models import Agent


class Tally(models.Model):
    """What erased rows added to one figure in one hour. It names no contact, conversation or message."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="tallies")
    hour = models.DateTimeField()
    figure = models.CharField(max_length=60)
    amount = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hour", "agent", "figure"], name="one_tally_per_hour")]

    def __str__(self) -> str:
        return f"{self.figure} {self.amount}"
