"""A few SQLite connections, shared by hundreds of threads that mostly wait for a model.

One for each thread would cost over a megabyte each. And since a thread needs one to get anything done, the pool also
has them run one at a time: SQLite gives up the interpreter's lock for each column that it reads, and two threads would
spend their time passing it back and forth.
"""

import threading
from collections import defaultdict
from sqlite3 import Connection
from time import monotonic

MOST_IDLE = 8
# Whoever keeps a connection for longer, such as a report, loses the turn and works on. So nobody can be shut out.
TURN_SECONDS = 0.1

_line = threading.Lock()
_returned = threading.Condition()
_holder: int | None = None
_turn_ends = 0.0
_idle: defaultdict[str, list[Connection]] = defaultdict(list)


def take(holder: int, database: str) -> Connection | None:
    """Wait for a turn. None means that the holder must open a new connection."""
    global _holder, _turn_ends
    with _line, _returned:
        _returned.wait_for(lambda: _holder is None, _turn_ends - monotonic())
        _holder, _turn_ends = holder, monotonic() + TURN_SECONDS
        return _idle[database].pop() if _idle[database] else None


def give_back(holder: int, database: str, connection: Connection) -> None:
    global _holder
    with _returned:
        if _holder == holder:
            _holder = None
            _returned.notify()
        if not connection.in_transaction and len(_idle[database]) < MOST_IDLE:
            _idle[database].append(connection)
            return
    connection.close()
