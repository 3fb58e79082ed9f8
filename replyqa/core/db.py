from datetime import datetime
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections


def connection_release() -> None:
    """Hand this thread's connection back to the pool. Call it before any long wait: `net.request` does so itself."""
    if not connection.in_atomic_block:
        connection.close()


def pool_bypass() -> None:
    """From now on this thread opens connections of its own, and never waits in line behind other threads."""
    own = connection.copy()
    own.settings_dict["OPTIONS"]["pool"] = False
    connections[DEFAULT_DB_ALIAS] = own


def executed(sql: str, *values: str | int | datetime) -> list[Any]:
    """The rows that a statement returns. It is for the job table, which every turn writes: see prepared.py for why."""
    database = connections[DEFAULT_DB_ALIAS]
    adapt = database.ops.adapt_datetimefield_value
    with database.cursor() as cursor:
        cursor.execute(sql, [adapt(value) if isinstance(value, datetime) else value for value in values])
        return list(cursor.fetchall())
