"""Celery's workers and beat as threads of this process."""

import threading
from collections.abc import Iterable

from celery.beat import Scheduler, Service
from celery.worker import WorkController

from replyqa.core.celery import Queue, app, celery_app

# These threads mostly wait on a model or the network, and are started only when there is work for them.
THREADS = {Queue.URGENT: 64, Queue.REPLIES: 64, Queue.DELIVERIES: 16, Queue.BACKGROUND: 4}


def workers_start(queues: Iterable[Queue] = Queue) -> None:
    for queue in queues:
        # Celery keeps the choice of queues on the application, so each worker needs one of its own.
        worker = WorkController(
            app=celery_app(),
            hostname=f"{queue}@replyqa",
            queues=[queue.value],
            pool_cls="threads",
            concurrency=THREADS[queue],
            prefetch_multiplier=0,  # With a limit, a thread pool stalls for seconds each time that it is reached.
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        )
        threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True).start()


def beat_start() -> None:
    beat = Service(app, scheduler_cls=Scheduler, max_interval=1)
    threading.Thread(target=beat.start, name="beat", daemon=True).start()
