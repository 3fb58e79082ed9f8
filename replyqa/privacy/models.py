from django.db import models

from replyqa.agents.models import Agent


class ErasedCount(models.Model):
    """How many of something an agent had in one month, among the rows that have since been erased.

    A day would be fine enough to tell, from the time of an erasure, whose crisis it was.
    """

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    month = models.DateField(help_text="Its first day, in UTC.")
    name = models.CharField(max_length=60)
    count = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "month", "name"], name="one_count_per_month")]

    def __str__(self) -> str:
        return f"{self.month:%Y-%m} {self.name}"
