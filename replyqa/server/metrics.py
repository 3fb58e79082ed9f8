"""Prometheus metrics. They are read from the database, so any web process speaks for the whole deployment."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import Count, Min, QuerySet, Sum
from django.utils import timezone
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from audit.models import FailedCheck
from replyqa.conversations.models import Alert, Priority
from replyqa.core.models import Job
from replyqa.delivery.models import Delivery
from replyqa.pipeline.models import Outcome, Turn
from replyqa.review.models import Draft
from safety.verdict import SafetyLevel, Source

RECENT = timedelta(minutes=5)


def metrics_text(workers: Mapping[str, bool]) -> bytes:
    registry, now = CollectorRegistry(), timezone.now()

    def gauge(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> None:
        metric = Gauge(f"replyqa_{name}", meaning, [label], registry=registry)
        for key, value in values.items():
            metric.labels(key).set(value)

    gauge("worker_up", "Whether the queue's work is being done.", "queue", workers)
    late = Job.objects.filter(due_at__lt=now, lease=None).values_list("kind").annotate(Min("due_at"))
    waits = {kind: (now - due_at).total_seconds() for kind, due_at in late}
    gauge("job_wait_seconds", "How long the oldest job has been due.", "kind", waits)

    for name, waiting in (
        ("drafts", Draft.objects.filter(status=Draft.Status.PENDING)),
        ("alerts", Alert.objects.filter(status=Alert.Status.OPEN)),
    ):
        gauge(f"{name}_waiting", f"The {name} that wait for a person.", "priority", _by_priority(waiting))
        gauge(f"{name}_overdue", "Those past their deadline.", "priority", _by_priority(waiting.filter(due_at__lt=now)))
    unfinished = [one for one in Delivery.Status if one not in (Delivery.Status.DELIVERED, Delivery.Status.VOIDED)]
    undelivered = _counts(Delivery.objects.filter(status__in=unfinished), "status", unfinished)
    gauge("deliveries", "Texts that have not reached their customer.", "status", undelivered)

    turns = Turn.objects.filter(created_at__gt=now - RECENT, is_playground=False)
    gauge("recent_turns", "Turns of the last five minutes.", "outcome", _counts(turns, "outcome", Outcome))
    judged = turns.exclude(safety_source="")
    gauge("recent_verdicts", "Their verdicts.", "level", _counts(judged, "safety_level", SafetyLevel))
    gauge("recent_analyses", "Where their verdicts came from.", "source", _counts(judged, "safety_source", Source))
    failures = _counts(FailedCheck.objects.filter(created_at__gt=now - RECENT), "check_id", ())
    gauge("recent_failed_checks", "Checks failed in the last five minutes.", "check", failures)
    used = ("model_calls", "model_milliseconds", "input_tokens", "output_tokens")
    totals = turns.aggregate(**{f"total_{name}": Sum(name, default=0) for name in used})
    gauge("recent_model_use", "What they asked of models.", "measure", {name: totals[f"total_{name}"] for name in used})
    return generate_latest(registry)


def _counts(rows: QuerySet[Any], column: str, known: Any) -> dict[Any, int]:
    return dict.fromkeys(known, 0) | dict(rows.order_by().values_list(column).annotate(Count("pk")))


def _by_priority(rows: QuerySet[Any]) -> dict[str, int]:
    return {Priority(value).name.lower(): count for value, count in _counts(rows, "priority", Priority).items()}
