"""ReplyQA on loopback: in this process, or as the real command in one of its own."""

import os
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
import uvicorn

REPLYQA = str(Path(sys.executable).with_name("replyqa"))
DATABASE = "replyqa.sqlite3"


def eventually(condition, timeout=60, pause=0.02):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "The condition never came true."
        time.sleep(pause)
    return value


def api_at(url, key):
    """For plain HTTP on loopback. Loading the certificate authorities would take longer than most tests."""
    headers = {"Authorization": f"Bearer {key.strip()}"}
    return httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=60, verify=False)


@contextmanager
def serving():
    from replyqa.server.asgi import application

    server = uvicorn.Server(uvicorn.Config(application, log_config=None, lifespan="off", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@dataclass
class Installation:
    """A REPLYQA_HOME, and the `replyqa` command run against it."""

    home: Path
    settings: dict

    @classmethod
    def ready(cls, home, settings):
        """As after `replyqa setup`. Migrating takes many seconds, so it is done once and the database is copied."""
        home.mkdir(mode=0o700)
        (home / DATABASE).write_bytes(_database_after_setup())
        return cls(home, settings)

    @property
    def environment(self):
        ours = ("REPLYQA_", "DJANGO_", "DATABASE_URL", "CELERY_")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        return inherited | {"REPLYQA_HOME": str(self.home), "PYTHONUNBUFFERED": "1"} | self.settings

    def run(self, *arguments, check=True, **options):
        command = [REPLYQA, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=180, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    @contextmanager
    def started(self, *arguments):
        """Runs `replyqa start`. The process has `url`, and `output()` for all that it has printed."""
        log = self.home.with_name(f"{self.home.name}-{time.monotonic_ns()}.log")
        with log.open("w") as output:
            command = [REPLYQA, "start", "--port", "0", *arguments]
            process = subprocess.Popen(command, env=self.environment, stdout=output, stderr=subprocess.STDOUT)
        process.output = lambda: log.read_text(encoding="utf-8")
        try:
            eventually(lambda: "Ctrl-C" in process.output() or process.poll() is not None, timeout=180)
            assert process.poll() is None, process.output()
            process.url = re.search(r"(http://\S+)/admin/", process.output())[1]
            yield process
        finally:
            process.kill()
            process.wait()


@cache
def _database_after_setup():
    with tempfile.TemporaryDirectory() as home:
        Installation(Path(home), {}).run("setup")
        with closing(sqlite3.connect(Path(home, DATABASE))) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return Path(home, DATABASE).read_bytes()
