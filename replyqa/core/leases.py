"""The right to work on a job, kept alive for as long as this process is working on it."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from replyqa.core.db import executed, pool_bypass
from replyqa.core.models import Job

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """Another worker has the job now, or it was cancelled. This one's result must not be committed."""


@dataclass
class Lease:
    kind: str
    subject: int
    token: uuid.UUID
    attempts: int  # Counting this one.
    is_finished: bool = False

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(kind=self.kind, subject=self.subject, lease=self.token)

    def confirm(self) -> None:
        """Call inside the transaction that commits a result. The update locks the row until that commit."""
        if not self._change("UPDATE core_job SET lease_until = %s WHERE", lease_expiry()):
            raise LeaseLost

    def finish(self) -> bool:
        """Delete the job, unless it was asked for again. A handler saves a commit by calling it in its last one."""
        if deleted := self._change("DELETE FROM core_job WHERE NOT requested AND"):
            transaction.on_commit(lambda: setattr(self, "is_finished", True))
        return deleted

    def _change(self, statement: str, *values: datetime) -> bool:
        mine = "kind = %s AND subject = %s AND lease = %s RETURNING id"
        return bool(executed(f"{statement} {mine}", *values, self.kind, self.subject, self.token.hex))


def lease_expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.REPLYQA_LEASE_SECONDS)


class _Heartbeat:
    """Renews every lease in use with one statement, so leases can be short and a crash is noticed soon."""

    def __init__(self) -> None:
        self._tokens: set[uuid.UUID] = set()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    @contextmanager
    def keeping(self, lease: Lease) -> Iterator[None]:
        with self._lock:
            self._tokens.add(lease.token)
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._beat, name="lease-heartbeat", daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._tokens.discard(lease.token)

    def _beat(self) -> None:
        # In an overloaded process the wait for the pool can outlast a lease, and its work would then be done twice.
        pool_bypass()
        while True:
            time.sleep(settings.REPLYQA_LEASE_SECONDS / 4)
            with self._lock:
                tokens = list(self._tokens)
            if not tokens:
                continue
            try:
                with transaction.atomic():
                    # A locked row is being committed by its holder; waiting for it here could deadlock.
                    free = Job.objects.filter(lease__in=tokens).select_for_update(skip_locked=True)
                    Job.objects.filter(pk__in=free.values("pk")).update(lease_until=lease_expiry())
            except Exception:
                logger.exception("Could not renew the leases")
            finally:
                connection.close()


kept_alive = _Heartbeat().keeping
