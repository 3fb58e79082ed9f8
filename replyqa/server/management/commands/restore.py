from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from replyqa.server import commands
from replyqa.server.backups import backup_restore


class Command(commands.Command):
    help = "Unpack a backup into a new REPLYQA_HOME."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backup_restore(path=file)
