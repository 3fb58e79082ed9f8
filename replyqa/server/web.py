"""Serving the web application with uvicorn."""

import contextlib
import gc
import logging
import os
import socket
import sys
from argparse import ArgumentParser
from importlib import import_module
from typing import Any, NoReturn

import uvicorn
from django.urls import get_resolver
from uvicorn.supervisors import Multiprocess

from audit import gate
from audit.gate.lexicon import TOPICS, matcher_for
from replyqa import llm
from replyqa.core.errors import InvalidInput
from replyqa.core.garbage import collector_tune, heap_share

GRACE_SECONDS = 10


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        raise InvalidInput(f"Can't listen on {host}, port {port}: {error}. Choose another with --port.") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def warm_up() -> None:
    """Load now what the first customer would otherwise wait for."""
    heap_share()
    get_resolver().url_patterns  # noqa: B018
    llm.warm_up()
    for voice in TOPICS:
        matcher_for(voice)
    for question, reply in (("How much is it?", "It is $5. Order it here."), ("这个多少钱？", "五元，可以下单。")):
        evidence = [{"kind": "tool", "content": {"item": "pen", "price": 5}}]
        gate.verify({"messages": [{"role": "user", "content": question}], "reply": reply, "evidence": evidence})
    gc.freeze()  # What is loaded by now lives for ever, and needn't be looked at in each collection.


def warm_application() -> Any:
    """Each web process starts here, and may be a new interpreter."""
    collector_tune()
    application = import_module("replyqa.server.asgi").application
    warm_up()
    return application


def serve(listener: socket.socket, *, processes: int = 1) -> NoReturn:
    config = uvicorn.Config(
        f"{__name__}:warm_application",
        factory=True,
        workers=processes,
        timeout_worker_healthcheck=60,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_keep_alive=75,  # Longer than a proxy's or client's usual minute, so that they are the ones to close.
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    with contextlib.suppress(KeyboardInterrupt):
        if processes > 1:
            Multiprocess(config, sockets=[listener]).run()
        else:
            uvicorn.Server(config).run([listener])
    exit_now(0)


def exit_now(status: int) -> NoReturn:
    logging.shutdown()
    sys.stdout.flush()
    # Don't wait for threads that are waiting on a model: their jobs are leased, and another process takes them up.
    os._exit(status)
