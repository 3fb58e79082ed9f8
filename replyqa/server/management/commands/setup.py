from typing import Any

from replyqa.server import commands
from replyqa.server.setup import database_prepare, login_lines


class Command(commands.Command):
    help = "Migrate the database, and make the first agent and user. Run it before `web`, `worker` and `beat`."

    def handle(self, *args: Any, **options: Any) -> None:
        database_prepare()
        self.stdout.write("\n".join(login_lines()))
