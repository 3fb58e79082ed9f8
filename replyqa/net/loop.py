"""One background event loop a process.

A blocking socket has only a timeout per read, and cannot be interrupted. On a loop, a request from any thread gets a
total deadline and can be aborted.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from replyqa.net.errors import Cancelled

try:
    from uvloop import new_event_loop
except ImportError:  # It comes with uvicorn, wherever it runs.
    from asyncio import new_event_loop  # type: ignore[assignment]

Result = TypeVar("Result")

# Name look-ups block a thread each, and a few slow ones must not hold up the rest.
RESOLVER_THREADS = 64

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def run(work: Callable[[], Coroutine[Any, Any, Result]], cancel: Future[None] | None = None) -> Result:
    """Run `work()` on the loop and wait for it. When `cancel` resolves, abort it and raise `Cancelled`."""
    if cancel is not None and cancel.done():
        raise Cancelled
    running = asyncio.run_coroutine_threadsafe(work(), _running_loop())
    if cancel is not None:
        cancel.add_done_callback(lambda _: running.cancel())
    try:
        return running.result()
    except CancelledError:
        raise Cancelled from None
    finally:
        running.cancel()  # the wait itself was interrupted, by Ctrl-C or a task's time limit


def _running_loop() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        if _loop is None:
            _loop = new_event_loop()
            _loop.set_default_executor(ThreadPoolExecutor(RESOLVER_THREADS, "replyqa-resolver"))
            threading.Thread(target=_loop.run_forever, name="replyqa-net", daemon=True).start()
        return _loop


def _forget_after_fork() -> None:
    # A child inherits the loop but not the thread that ran it.
    global _lock, _loop
    _lock, _loop = threading.Lock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_after_fork)
