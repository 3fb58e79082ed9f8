from typing import Any

from replyqa.server import commands, workers
from replyqa.server.setup import require_shared_setup


class Command(commands.Command):
    help = "Have the workers look each second for work that is due or was cut off. A second one does no harm."

    def handle(self, *args: Any, **options: Any) -> None:
        require_shared_setup()
        thread = workers.beat_start()
        self.say("Beating. Ctrl-C stops it.")
        workers.run_until_stopped([thread])
