from typing import Any

from django.core.management.base import CommandParser

from audit.events import COMMAND_LINE
from replyqa.agents.keys import key_create
from replyqa.agents.models import ApiKey
from replyqa.server import commands
from replyqa.server.setup import database_prepare


class Command(commands.Command):
    help = "Print a new API key. It is stored hashed, so this is the only time that it can be seen."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what the key is for")
        parser.add_argument("--agent", required=True, metavar="SLUG")
        parser.add_argument("--role", choices=ApiKey.Role.values, default=ApiKey.Role.BOT)
        parser.add_argument("--rate", type=int, metavar="N", help="requests a minute (default: REPLYQA_RATE_LIMIT)")

    def handle(self, *args: Any, name: str, agent: str, role: str, rate: int | None, **options: Any) -> None:
        database_prepare()
        found = commands.agent_named(agent)
        _, secret = key_create(name=name, agent=found, role=role, actor=COMMAND_LINE, requests_per_minute=rate)
        self.stdout.write(secret)
