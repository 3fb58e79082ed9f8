from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from replyqa.server import commands
from replyqa.server.backups import backup_write


class Command(commands.Command):
    help = "Write the SQLite database and the secret key to a new zip file. The server may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backup_write(path=file)
