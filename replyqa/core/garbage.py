import ctypes
import gc
import os
import platform

M_ARENA_MAX = -8  # From glibc's malloc.h.


def collector_tune() -> None:
    """Python looks at young objects so often that it slows every start, and every turn that waits on a model.

    The zeros keep a full collection at every few hundred turns, or the cycles that they leave pile up.
    """
    gc.set_threshold(60_000, 0, 0)


def heap_share() -> None:
    """Do as MALLOC_ARENA_MAX=1 would. Call it before starting threads.

    glibc gives threads eight heaps for each core, and memory creeps up as each grows to its own peak. Python's threads
    run one at a time, and gain nothing by them.
    """
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
