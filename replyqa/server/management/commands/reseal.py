from typing import Any

from replyqa.core.sealing import secrets_reseal
from replyqa.server import commands
from replyqa.server.setup import database_prepare


class Command(commands.Command):
    help = "Encrypt every stored secret under the present secret key, so that REPLYQA_OLD_SECRET_KEYS can go."

    def handle(self, *args: Any, **options: Any) -> None:
        database_prepare()
        self.stdout.write(f"Secrets encrypted under the present key: {secrets_reseal()}")
