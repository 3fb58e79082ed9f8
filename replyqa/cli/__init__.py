"""The `replyqa` command: Django's management commands, and a few that start without Django."""

import atexit
import gc
import os
import sys
from importlib import import_module

from replyqa.core.garbage import collector_tune

# These start Django only if they need the database, and otherwise leave REPLYQA_HOME untouched.
STANDALONE = {"verify": "replyqa.cli.verify", "eval": "replyqa.cli.evaluate"}


def main() -> None:
    collector_tune()
    atexit.register(gc.freeze)  # Or the interpreter spends a third of a second on its last collections.
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "replyqa.settings")
    if len(sys.argv) > 1 and sys.argv[1] in STANDALONE:
        sys.exit(import_module(STANDALONE[sys.argv[1]]).main(sys.argv[2:]))

    from django.core.management import execute_from_command_line

    execute_from_command_line(["replyqa", *sys.argv[1:]])
