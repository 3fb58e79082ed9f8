from collections.abc import Callable, Mapping
from typing import Any

from django.core.management.base import CommandError, CommandParser

from replyqa.evaluation.commands import running, stored
from replyqa.evaluation.commands.arguments import DESCRIPTION, arguments_add
from replyqa.evaluation.commands.standalone import STANDALONE, is_standalone
from replyqa.evaluation.commands.terminal import Options
from replyqa.server import commands
from replyqa.server.setup import database_prepare

WITH_DATABASE: Mapping[str, Callable[[Options], int]] = {
    **dict.fromkeys(("safety", "draft", "score", "compare", "replay"), running.start),
    "gate": running.gate,
    "matrix": running.matrix,
    "runs": running.runs,
    "report": running.report,
    "resume": running.resume,
    "sets": stored.sets,
    "import": stored.import_,
    "export": stored.export,
    "freeze": stored.freeze,
    "versions": stored.versions,
    "restore": stored.restore,
}


class Command(commands.Command):
    help = DESCRIPTION

    def add_arguments(self, parser: CommandParser) -> None:
        arguments_add(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if not is_standalone(options):
            database_prepare()
        if code := (STANDALONE if is_standalone(options) else WITH_DATABASE)[options["command"]](options):
            raise CommandError("", returncode=code)  # The report has said why.
