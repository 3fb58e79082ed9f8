from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from replyqa.agents.models import Provider
from replyqa.agents.selectors import default_endpoint
from replyqa.server import commands, web
from replyqa.server.demo import demo_curl, demo_load
from replyqa.server.setup import database_prepare, login_lines
from replyqa.server.workers import beat_start, workers_start


class Command(commands.Command):
    help = "Set up what is missing, then serve the admin and the API, with the workers in the same process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add two sample agents with conversations")
        web.add_address(parser)

    def handle(self, *args: Any, demo: bool, host: str, port: int, **options: Any) -> None:
        listener = web.listen(host, port)
        address = web.address_of(listener)
        database_prepare()
        if demo:
            demo_load()
        lines = [f"Admin:     {settings.REPLYQA_PUBLIC_URL or address}/admin/", *self.facts(address)]
        if demo:
            lines += ["", "Post a message as a bot. Its draft invents a price, so it is held:", "", demo_curl(address)]
        web.warm_up()
        workers_start()
        beat_start()
        # Last of all, since the password can't be shown again if anything fails after it is made.
        lines[1:1] = login_lines()
        self.say("\n".join([*lines, "", "ReplyQA is running. Ctrl-C stops it."]))
        web.serve(listener)

    def facts(self, address: str) -> list[str]:
        lines = [
            f"API docs:  {settings.REPLYQA_PUBLIC_URL or address}/api/docs/",
            f"Data:      {settings.REPLYQA_HOME}",
        ]
        if default_endpoint() is None and not Provider.objects.exists():
            lines.append("Model:     none. Safety analysis is off, and bots must bring their own drafts.")
        return lines
