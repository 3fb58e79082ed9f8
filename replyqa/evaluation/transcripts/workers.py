"""Spreading a large log over several processes. The result is the same, and in the same order, as from one."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice

from audit import gate
from replyqa.evaluation.transcripts.judging import Reply, Terms, replies_judged
from replyqa.evaluation.transcripts.log import Log

BATCH_MESSAGES = 200
SMALL_LOG_BATCHES = 10  # So few are judged sooner than processes start.


def logs_judged(logs: Iterable[Log], terms: Terms, *, jobs: int) -> Iterator[Reply]:
    batches = _batches(logs)
    first = list(islice(batches, SMALL_LOG_BATCHES + 1))
    if jobs == 1 or len(first) <= SMALL_LOG_BATCHES:
        for batch in chain(first, batches):
            yield from _judged(batch, terms)
        return
    # Not forked: the progress bar has a thread. And not `pool.map`, which would read the whole log ahead.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _worker_prepare)
    under_way: deque[Future[list[Reply]]] = deque()
    try:
        for batch in chain(first, batches):
            under_way.append(pool.submit(_all_judged, batch, terms))
            if len(under_way) > 4 * jobs:
                yield from under_way.popleft().result()
        while under_way:
            yield from under_way.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(logs: Iterable[Log]) -> Iterator[list[Log]]:
    batch: list[Log] = []
    size = 0
    for log in logs:
        batch.append(log)
        size += len(log.messages) + 1
        if size >= BATCH_MESSAGES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _judged(batch: list[Log], terms: Terms) -> Iterator[Reply]:
    with gate.reading_once():
        for log in batch:
            yield from replies_judged(log, terms)


def _all_judged(batch: list[Log], terms: Terms) -> list[Reply]:
    """In a worker. All that the gate read of a batch is garbage once it ends, so that is the time to collect."""
    replies = list(_judged(batch, terms))
    gc.collect()
    if not gc.get_freeze_count():
        gc.freeze()  # The word lists, which need never be looked through again.
    return replies


def _worker_prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(200_000)  # Only one very long conversation gets so far.


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
