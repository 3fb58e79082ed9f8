from django.db import connection


def connection_release() -> None:
    """Hand this thread's connection back to the pool. Call it before waiting on a model or the network."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()
