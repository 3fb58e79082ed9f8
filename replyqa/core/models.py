from django.db import models
from django.utils import timezone


class Job(models.Model):
    """Work that is still to be done. The row is the truth: the broker only wakes a worker for it."""

    kind = models.CharField(max_length=50)
    subject = models.BigIntegerField(help_text="The id of the row to work on.")
    due_at = models.DateTimeField()
    wake_at = models.DateTimeField(db_index=True, help_text="When the sweep next wakes a worker for it.")
    attempts = models.PositiveIntegerField(default=0)
    requested = models.BooleanField(default=True, help_text="Whether it was asked for since its last run began.")
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    last_error = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_job_per_subject")]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"
