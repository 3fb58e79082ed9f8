"""The `replyqa` command: Django's management commands, and a few that start without Django."""

import atexit
import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

from replyqa.cli.overview import OVERVIEW
from replyqa.core.garbage import collector_tune

# These start Django only if they need the database, and otherwise leave REPLYQA_HOME untouched.
STANDALONE = {"verify": "replyqa.cli.verify", "eval": "replyqa.cli.evaluate"}


def main() -> None:
    collector_tune()
    atexit.register(gc.freeze)  # Or the interpreter spends a third of a second on its last collections.
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "replyqa.settings")
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help", "--version"):
        print(f"replyqa {version('replyqa')}" if command == "--version" else OVERVIEW)
        return
    if command in STANDALONE:
        sys.exit(import_module(STANDALONE[command]).main(sys.argv[2:]))

    from django.core.management import execute_from_command_line

    execute_from_command_line(["replyqa", *sys.argv[1:]])
