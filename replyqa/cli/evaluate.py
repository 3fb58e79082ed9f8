"""`replyqa eval`. It starts Django only for the subcommands that need the database."""

import argparse
import os
import tempfile
from collections.abc import Sequence

from replyqa.core.errors import ServiceError
from replyqa.evaluation.commands.arguments import DESCRIPTION, EXIT_CODES, arguments_add
from replyqa.evaluation.commands.limits import BAD_INPUT
from replyqa.evaluation.commands.standalone import STANDALONE, is_standalone
from replyqa.evaluation.commands.terminal import say


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="replyqa eval", description=DESCRIPTION, epilog=EXIT_CODES)
    arguments_add(parser)
    options = vars(parser.parse_args(arguments))
    try:
        if is_standalone(options):
            return STANDALONE[options["command"]](options)
        if options["command"] != "matrix":
            return _with_django(arguments)
        # In an installation of its own, so that it neither touches the real database nor holds up its writers.
        with tempfile.TemporaryDirectory(prefix="replyqa-matrix-", ignore_cleanup_errors=True) as home:
            os.environ |= {"REPLYQA_HOME": home, "DATABASE_URL": "", "CELERY_BROKER_URL": "", "REPLYQA_LLM_MODEL": ""}
            return _with_django(arguments)
    except ServiceError as error:
        say(": ".join(filter(None, ["replyqa eval", error.field, error.message])), error=True)
        return BAD_INPUT


def _with_django(arguments: Sequence[str]) -> int:
    import django
    from django.core.management import CommandError, call_command

    django.setup()
    try:
        call_command("eval", *arguments)
    except CommandError as error:
        if str(error):
            say(f"replyqa eval: {error}", error=True)
        return error.returncode
    return 0
