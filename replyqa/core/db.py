from django.db import connection


def connection_release() -> None:
    """Hand this thread's connection back to the pool. Call it before any long wait: `net.request` does so itself."""
    if not connection.in_atomic_block:
        connection.close()
