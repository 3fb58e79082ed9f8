import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from django.core.management import get_commands

from replyqa.cli import STANDALONE


def replyqa(*arguments):
    command = [Path(sys.executable).with_name("replyqa"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_version_is_replyqas_own():
    assert replyqa("--version") == f"replyqa {version('replyqa')}\n"


def test_the_help_names_every_command_of_replyqas_and_no_other():
    ours = {name for name, app in get_commands().items() if app == "replyqa.server"}
    assert set(re.findall(r"^  (\w+) ", replyqa("--help"), re.MULTILINE)) == ours | set(STANDALONE)
