from typing import Any

from django.core.management.base import CommandParser

from replyqa.server import commands, web
from replyqa.server.setup import require_shared_setup


class Command(commands.Command):
    help = "Serve the admin and the API, leaving background work to `worker` and `beat`."

    def add_arguments(self, parser: CommandParser) -> None:
        web.add_address(parser)
        parser.add_argument("--processes", type=int, default=1, help="about one a core")

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        require_shared_setup()
        listener = web.listen(host, port)
        self.say(f"Serving {web.address_of(listener)}/admin/. Ctrl-C stops it.")
        web.serve(listener, processes=processes)
