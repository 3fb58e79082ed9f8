"""Celery's workers and beat as threads of this process."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from celery.beat import Scheduler, Service
from celery.worker import WorkController

from replyqa.core.celery import Queue, app, celery_app
from replyqa.server.web import exit_now

# These threads mostly wait on a model or the network, and are started only when there is work for them.
THREADS = {Queue.URGENT: 64, Queue.REPLIES: 64, Queue.DELIVERIES: 16, Queue.BACKGROUND: 4}


def workers_start(queues: Iterable[Queue] = Queue) -> list[threading.Thread]:
    threads = []
    for queue in queues:
        # Celery keeps the choice of queues on the application, so each worker needs one of its own.
        worker = WorkController(
            app=celery_app(),
            hostname=f"{queue}@replyqa",
            queues=[queue.value],
            pool_cls="threads",
            concurrency=THREADS[queue],
            prefetch_multiplier=0,  # With a limit, a thread pool stalls for seconds each time that it is reached.
            use_eventloop=False,  # There is one event loop a process, and there are several workers.
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        )
        threads.append(_started(worker.start, f"worker-{queue}"))
    return threads


def beat_start() -> threading.Thread:
    beat = Service(app, scheduler_cls=Scheduler, max_interval=1)
    return _started(beat.start, "beat")


def run_until_stopped(threads: Sequence[threading.Thread]) -> NoReturn:
    """If one of them dies, so does the process, for its supervisor to start again."""
    try:
        while all(thread.is_alive() for thread in threads):
            time.sleep(1)
    except KeyboardInterrupt:
        exit_now(0)
    exit_now(1)


def _started(work: Callable[[], object], name: str) -> threading.Thread:
    thread = threading.Thread(target=work, name=name, daemon=True)
    thread.start()
    return thread
