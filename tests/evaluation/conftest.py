import json
from dataclasses import dataclass

import pytest

from replyqa.cli.evaluate import main


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def figures(self):
        return self.json["figures"]

    def table(self, name):
        return self.json["tables"][name]


@pytest.fixture
def evaluate(capsys, tmp_path, monkeypatch):
    """`replyqa eval …`, in this process and in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("django.setup", lambda: None)  # It is set up, and doing it again would reset the logging.
    monkeypatch.setattr("replyqa.server.management.commands.eval.database_prepare", lambda: None)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Done(code, *capsys.readouterr())

    return run
