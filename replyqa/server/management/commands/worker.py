from typing import Any

from django.core.management.base import CommandParser

from replyqa.core.celery import Queue
from replyqa.server import commands, web, workers
from replyqa.server.setup import require_shared_setup


class Command(commands.Command):
    help = "Do background work. Each queue has threads of its own, so none waits behind another."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queues", nargs="+", type=Queue, choices=list(Queue), default=list(Queue))

    def handle(self, *args: Any, queues: list[Queue], **options: Any) -> None:
        require_shared_setup()
        web.warm_up()
        threads = workers.workers_start(queues)
        self.say(f"Working on {', '.join(queues)}. Ctrl-C stops it.")
        workers.run_until_stopped(threads)
