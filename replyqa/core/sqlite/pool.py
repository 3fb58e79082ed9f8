"""A few SQLite connections, shared by hundreds of threads that mostly wait for a model.

One for each thread would cost over a megabyte each. And since a thread needs one to get anything done, the pool also
keeps them from all running at once, when they would spend their time passing the interpreter's lock around.
"""

import threading
from collections import defaultdict
from sqlite3 import Connection
from time import monotonic

AT_ONCE = 2
MOST_IDLE = 8
# Whoever keeps a connection for longer, such as a report, stops counting. So nobody can be shut out.
COUNTS_FOR_SECONDS = 0.25

_line = threading.Lock()
_returned = threading.Condition()
_taken_at: dict[int, float] = {}
_idle: defaultdict[str, list[Connection]] = defaultdict(list)


def take(holder: int, database: str) -> Connection | None:
    """Wait for a turn. None means that the holder must open a new connection."""
    with _line, _returned:
        while True:
            for lapsed in [key for key, since in _taken_at.items() if monotonic() - since > COUNTS_FOR_SECONDS]:
                del _taken_at[lapsed]
            if len(_taken_at) < AT_ONCE:
                break
            _returned.wait(COUNTS_FOR_SECONDS / 4)
        _taken_at[holder] = monotonic()
        return _idle[database].pop() if _idle[database] else None


def give_back(holder: int, database: str, connection: Connection) -> None:
    with _returned:
        _taken_at.pop(holder, None)
        _returned.notify()
        if not connection.in_transaction and len(_idle[database]) < MOST_IDLE:
            _idle[database].append(connection)
            return
    connection.close()
