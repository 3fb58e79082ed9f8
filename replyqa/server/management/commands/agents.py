import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from audit.events import COMMAND_LINE
from replyqa.configuration.files import settings_dump, settings_load
from replyqa.core.errors import InvalidInput
from replyqa.server import commands
from replyqa.server.setup import database_prepare


class Command(commands.Command):
    help = "Create or update agents and providers from TOML, or write them out without their secrets."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("load", help="read a TOML file").add_argument("file", help="a path, or - for standard input")
        actions.add_parser("dump", help="write TOML").add_argument(
            "file", nargs="?", default="-", help="a path (default: standard output)"
        )

    def handle(self, *args: Any, action: str, file: str, **options: Any) -> None:
        database_prepare()
        try:
            self.load(file) if action == "load" else self.dump(file)
        except UnicodeDecodeError:
            raise InvalidInput("TOML must be saved as UTF-8, and this is not.", field=file) from None

    def load(self, file: str) -> None:
        content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
        for agent in settings_load(text=content.decode("utf-8-sig"), actor=COMMAND_LINE):
            self.stdout.write(f"{agent.slug}: version {agent.version}")

    def dump(self, file: str) -> None:
        if file == "-":
            self.stdout.write(settings_dump())
        else:
            Path(file).write_text(settings_dump(), encoding="utf-8")
