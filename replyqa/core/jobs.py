"""Background work that survives a crash.

A part declares a handler in its `tasks.py` with `@job(...)` and asks for it with `job_enqueue`, in the transaction
that makes the work necessary. A handler may run twice, so it calls `lease.confirm()` as it commits its result.
"""

import logging
import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import close_old_connections, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from replyqa.core.celery import Queue, app
from replyqa.core.db import executed
from replyqa.core.leases import Lease, LeaseLost, kept_alive, lease_expiry
from replyqa.core.models import Job

logger = logging.getLogger(__name__)

Handler = Callable[[Lease], None]
WAKE_AGAIN_AFTER = timedelta(seconds=10)
LONGEST_BACKOFF_SECONDS = 600
SWEEP_BATCH = 500

_ENQUEUE = """
    INSERT INTO core_job (kind, subject, due_at, wake_at, created_at, requested, attempts, last_error)
    VALUES (%s, %s, %s, %s, %s, TRUE, 0, '')
    ON CONFLICT (kind, subject) DO UPDATE SET due_at = excluded.due_at, wake_at = excluded.wake_at, requested = TRUE
    RETURNING id
"""
_BEGIN = """
    INSERT INTO core_job
        (kind, subject, due_at, wake_at, created_at, lease, lease_until, requested, attempts, last_error)
    VALUES (%s, %s, %s, %s, %s, %s, %s, FALSE, 1, '')
    RETURNING id
"""
_CLAIM = """
    UPDATE core_job SET lease = %s, lease_until = %s, attempts = attempts + 1, requested = FALSE
    WHERE kind = %s AND subject = %s AND due_at <= %s AND (lease IS NULL OR lease_until < %s)
    RETURNING attempts
"""


@dataclass(frozen=True)
class JobKind:
    handler: Handler
    queue: Queue
    every: float | None


KINDS: dict[str, JobKind] = {}
# A broker in this process's memory loses nothing, and repeated wake-ups for a job that waits would pile up in it.
_queued_here: set[tuple[str, int]] = set()


class Retry(Exception):
    """Raised by a handler to be run again after this many seconds."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def job(kind: str, *, queue: Queue, every: float | None = None) -> Callable[[Handler], Handler]:
    """Declare a handler. With `every`, it runs by itself at that interval in seconds, on subject 0."""

    def register(handler: Handler) -> Handler:
        KINDS[kind] = JobKind(handler, queue, every)
        return handler

    return register


def job_enqueue(kind: str, subject: int, *, delay: float = 0, wake: bool = True) -> None:
    """Ask for a run. Asking twice makes one job; asking during a run makes it run once more.

    Without `wake` it starts at the next sweep, within a second, and so keeps out of the way of a waiting caller.
    """
    at_once = wake and not delay
    due_at = timezone.now() + timedelta(seconds=delay)
    wake_at = due_at + WAKE_AGAIN_AFTER if at_once else due_at
    executed(_ENQUEUE, kind, subject, due_at, wake_at, timezone.now())
    if at_once:
        transaction.on_commit(lambda: _wake(kind, subject), robust=True)


def job_begin(kind: str, subject: int) -> Lease:
    """Create a job leased to the caller, who passes it to `job_run`. If the caller dies, a worker finishes it."""
    lease, now = Lease(kind, subject, uuid.uuid4(), attempts=1), timezone.now()
    executed(_BEGIN, kind, subject, now, now, now, lease.token.hex, lease_expiry())
    return lease


def job_claim(kind: str, subject: int) -> Lease | None:
    token, now = uuid.uuid4(), timezone.now()
    with transaction.atomic():
        claimed = executed(_CLAIM, token.hex, lease_expiry(), kind, subject, now, now)
    return Lease(kind, subject, token, attempts=claimed[0][0]) if claimed else None


def job_cancel(kind: str, subject: int) -> None:
    """Drop the job. A run under way loses its lease."""
    Job.objects.filter(kind=kind, subject=subject).delete()


def jobs_restart(kinds: Collection[str], subjects: QuerySet[Any]) -> None:
    """Take the lease from any run under way, which then commits nothing. The next sweep starts it afresh."""
    Job.objects.filter(kind__in=kinds, subject__in=subjects).update(lease=None, lease_until=None)


def job_run(lease: Lease, handler: Handler | None = None) -> bool:
    """Run a leased job, and say whether it reached its end. A failure is logged and tried again later, never raised."""
    kind = KINDS[lease.kind]
    try:
        with kept_alive(lease):
            (handler or kind.handler)(lease)
    except LeaseLost:
        pass
    except ObjectDoesNotExist:
        logger.warning("Job %s %s is dropped: its rows were deleted", lease.kind, lease.subject)
        _finish(lease)
    except Retry as retry:
        _release(lease, retry.seconds)
    except Exception as error:
        logger.exception("Job %s %s failed", lease.kind, lease.subject)
        _release(lease, kind.every or min(2 ** min(lease.attempts, 20), LONGEST_BACKOFF_SECONDS), type(error).__name__)
    else:
        if kind.every:
            _release(lease, kind.every)
        elif not lease.is_finished:
            _finish(lease)
        return True
    return False


def jobs_run_due(*kinds: str) -> None:
    """Work in this thread until nothing of these kinds (or of any) is due."""
    while due := list(_unleased().filter(due_at__lte=timezone.now(), kind__in=kinds or KINDS).order_by("pk")):
        for row in due:
            if lease := job_claim(row.kind, row.subject):
                job_run(lease)


def jobs_sweep() -> None:
    """Wake workers for jobs whose time has come, whose wake-up was lost, or whose worker died."""
    now = timezone.now()
    periodic = {name for name, kind in KINDS.items() if kind.every}
    for name in periodic - set(Job.objects.filter(kind__in=periodic).values_list("kind", flat=True)):
        job_enqueue(name, 0)
    waiting = _unleased().filter(wake_at__lte=now, kind__in=KINDS).order_by("wake_at")
    due = list(waiting.values_list("pk", "kind", "subject", named=True)[:SWEEP_BATCH])
    if due:
        with transaction.atomic():
            free = Job.objects.filter(pk__in=[row.pk for row in due]).select_for_update(skip_locked=True)
            Job.objects.filter(pk__in=free.values("pk"), wake_at__lte=now).update(wake_at=now + WAKE_AGAIN_AFTER)
    for row in due:
        _wake(row.kind, row.subject)


def _unleased() -> QuerySet[Job]:
    return Job.objects.filter(Q(lease=None) | Q(lease_until__lt=timezone.now()))


@transaction.atomic
def _finish(lease: Lease) -> None:
    if not lease.finish():
        _release(lease, 0)


@transaction.atomic
def _release(lease: Lease, seconds: float, error: str = "") -> None:
    due_at = timezone.now() + timedelta(seconds=seconds)
    if lease.row.filter(requested=False).update(
        lease=None, lease_until=None, due_at=due_at, wake_at=due_at, last_error=error
    ):
        return
    # It was asked for again meanwhile, and that request's time stands.
    if lease.row.update(lease=None, lease_until=None, attempts=0, wake_at=F("due_at")):
        transaction.on_commit(lambda: _wake(lease.kind, lease.subject), robust=True)


def _wake(kind: str, subject: int) -> None:
    if (kind, subject) in _queued_here:
        return
    if settings.CELERY_BROKER_URL.startswith("memory:"):
        _queued_here.add((kind, subject))
    try:
        _run.apply_async((kind, subject), queue=KINDS[kind].queue.value)
    except Exception:
        _queued_here.discard((kind, subject))
        raise


@app.task(name="replyqa.run")
def _run(kind: str, subject: int) -> None:
    _queued_here.discard((kind, subject))
    try:
        if lease := job_claim(kind, subject):
            job_run(lease)
    finally:
        close_old_connections()


@app.task(name="replyqa.sweep")
def _sweep() -> None:
    try:
        jobs_sweep()
    finally:
        close_old_connections()
