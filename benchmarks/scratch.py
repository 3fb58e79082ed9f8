"""A throwaway installation for a benchmark to fill."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connections


@contextmanager
def scratch_installation(kept_in: Path | None = None) -> Iterator[None]:
    """Set Django up on a new SQLite database, or the one kept in a folder. Import models only inside this."""
    with nullcontext(str(kept_in)) if kept_in else tempfile.TemporaryDirectory(prefix="replyqa-benchmark-") as home:
        # Whatever the shell has set, no real database or broker is touched.
        os.environ.update(
            DJANGO_SETTINGS_MODULE="replyqa.settings",
            REPLYQA_HOME=home,
            DATABASE_URL="",
            CELERY_BROKER_URL="",
            CACHE_URL="",
        )
        django.setup()
        call_command("migrate", verbosity=0)
        try:
            yield
        finally:
            connections.close_all()
