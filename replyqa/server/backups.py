"""The embedded set-up as one zip file: the SQLite database, and the secret key without which its secrets are lost."""

import os
import sqlite3
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from replyqa.core.errors import InvalidInput
from replyqa.core.home import KEY_FILE

DATABASE = "replyqa.sqlite3"


def backup_write(*, path: Path) -> None:
    """A consistent copy, also while the server is running."""
    if not _database().exists():
        raise InvalidInput(f"There is no database in {settings.REPLYQA_HOME}. Is REPLYQA_HOME right?")
    with (
        tempfile.TemporaryDirectory(dir=settings.REPLYQA_HOME) as scratch,
        open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        connection.cursor() as cursor,
    ):
        cursor.execute("VACUUM INTO %s", [f"{scratch}/{DATABASE}"])
        archive.write(f"{scratch}/{DATABASE}", DATABASE)
        if (key := settings.REPLYQA_HOME / KEY_FILE).exists():
            archive.write(key, KEY_FILE)


def backup_restore(*, path: Path) -> None:
    target = _database()
    if target.exists():
        raise InvalidInput(f"{target} exists, and is never overwritten. Restore into a new REPLYQA_HOME.")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                copy = Path(archive.extract(DATABASE, scratch))
                key = archive.read(KEY_FILE) if KEY_FILE in archive.namelist() else None
            with closing(sqlite3.connect(copy)) as database:
                database.execute("SELECT 1 FROM django_migrations")
        except (zipfile.BadZipFile, KeyError, sqlite3.DatabaseError):
            raise InvalidInput("This is not a whole file from `replyqa backup`.", field=str(path)) from None
        if key:
            (settings.REPLYQA_HOME / KEY_FILE).touch(0o600)
            (settings.REPLYQA_HOME / KEY_FILE).write_bytes(key)
        copy.rename(target)


def _database() -> Path:
    if connection.vendor != "sqlite":
        raise InvalidInput("This is for SQLite. With PostgreSQL, use pg_dump and pg_restore, and keep the secret key.")
    return Path(connection.settings_dict["NAME"])
