"""Django's SQLite backend, with a pool of connections, and this process's write transactions taking turns on a lock.

SQLite makes a blocked writer sleep and poll, so under load some wait for seconds while the file stands free. Waiting on
a lock wakes the next writer at once. SQLite's own locking still does the protecting, between processes too.
"""

import threading
from typing import Any

from django.db.backends.sqlite3 import base

from replyqa.core.sqlite import pool

_writers = threading.Lock()


class _Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        """Django's regular expression takes longer over a wide SELECT than SQLite takes to run it."""
        if param_names is None and "%%" not in query:
            return query.replace("%s", "?")
        return super().convert_query(query, param_names=param_names)  # type: ignore[misc, no-any-return]


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False

    def cursor(self) -> Any:
        """Django's checks of the connection, before each query, take as long as a small query. Once is enough."""
        if self.connection is None or self.closed_in_transaction or self.queries_logged:
            return super().cursor()
        return self.make_cursor(self.create_cursor())

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(factory=_Cursor)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._database, self._is_pooled = conn_params["database"], conn_params.pop("pool", True)
        return (self._is_pooled and pool.take(id(self), self._database)) or super().get_new_connection(conn_params)

    def _close(self) -> None:
        # Inside an atomic block, Django goes on referring to it until the block ends.
        if self.in_atomic_block or not self._is_pooled:
            self.connection.close()
        else:
            pool.give_back(id(self), self._database, self.connection)

    def _start_transaction_under_autocommit(self) -> None:
        self._has_turn = _writers.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        finally:
            self._end_turn()

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._has_turn and (
            self.connection is None or self.closed_in_transaction or not self.connection.in_transaction
        ):
            self._has_turn = False
            _writers.release()
