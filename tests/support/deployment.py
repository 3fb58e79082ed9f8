"""A whole deployment on loopback, whose processes can be killed and started again."""

import os
import shutil
import signal
import socket
import subprocess
import uuid
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import httpx
import psycopg

from tests.support.serving import REPLYQA, Installation, eventually

POSTGRES_URL = os.environ.get("TEST_DATABASE_URL", "")
CAN_SHARE = bool(POSTGRES_URL and shutil.which("redis-server"))
WHY_NOT_SHARED = "Needs PostgreSQL and redis-server: run `make test-postgres`."


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def scratch_database():
    """The URL of a new database, on the server that TEST_DATABASE_URL names."""
    name = f"replyqa_{uuid.uuid4().hex}"
    with psycopg.connect(POSTGRES_URL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    try:
        yield f"postgres://{urlsplit(POSTGRES_URL).netloc}/{name}"
    finally:
        with psycopg.connect(POSTGRES_URL, autocommit=True) as server:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Deployment:
    def __init__(self, installation, port, commands):
        self.installation = installation
        self.url = f"http://127.0.0.1:{port}"
        self.commands = commands
        self.processes = {}
        self.log = installation.home.with_suffix(".log")

    def start(self, *names):
        for name in names or self.commands:
            with self.log.open("a") as log:
                self.processes[name] = subprocess.Popen(
                    self.commands[name],
                    env=self.installation.environment,
                    stdout=log,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,  # So that its children die with it.
                )

    def kill(self, *names):
        for name in names or list(self.processes):
            process = self.processes.pop(name)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def is_ready(self):
        assert all(process.poll() is None for process in self.processes.values()), self.log.read_text()
        try:
            return httpx.get(f"{self.url}/readyz", timeout=30, verify=False).is_success
        except httpx.TransportError:
            return False

    def wait_until_ready(self):
        eventually(self.is_ready, timeout=300, pause=0.25)

    def add_agent(self, slug, settings="", roles=("bot",)):
        """Returns a key for each role. `settings` are lines of TOML."""
        self.installation.run("agents", "load", "-", input=f'[[agent]]\nslug = "{slug}"\n{settings}')
        keys = (self.installation.run("apikey", role, "--agent", slug, "--role", role) for role in roles)
        return [done.stdout.strip() for done in keys]


@contextmanager
def embedded(folder, settings):
    """`replyqa start` on SQLite, set up but not yet started."""
    port = free_port()
    commands = {"server": [REPLYQA, "start", "--port", str(port)]}
    yield from _deployed(Installation(folder / "home", settings), port, commands)


@contextmanager
def shared(folder, settings, *, web_processes=1, workers=1):
    """Web, workers and beat on PostgreSQL and Redis, set up but not yet started."""
    port, broker_port = free_port(), str(free_port())
    commands = {
        "broker": ["redis-server", "--bind", "127.0.0.1", "--port", broker_port, "--save", "", "--dir", str(folder)],
        "web": [REPLYQA, "web", "--port", str(port), "--processes", str(web_processes)],
        "beat": [REPLYQA, "beat"],
        **{f"worker-{number + 1}": [REPLYQA, "worker"] for number in range(workers)},
    }
    with scratch_database() as url:
        services = {"DATABASE_URL": url, "CELERY_BROKER_URL": f"redis://127.0.0.1:{broker_port}/0"}
        yield from _deployed(Installation(folder / "home", settings | services), port, commands)


def _deployed(installation, port, commands):
    installation.run("setup")
    deployment = Deployment(installation, port, commands)
    try:
        yield deployment
    finally:
        deployment.kill()
