"""Serving the web application with uvicorn."""

import contextlib
import gc
import logging
import os
import socket
import sys
from typing import NoReturn

import uvicorn
from django.db import connection
from django.urls import get_resolver

from audit import gate
from replyqa import llm
from replyqa.core.errors import InvalidInput

GRACE_SECONDS = 10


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
    get_resolver().url_patterns  # noqa: B018
    llm.warm_up()
    gate.verify({"messages": [{"role": "user", "content": "How much? 多少钱？"}], "reply": "It is $5. 5元。"})
    connection.close()
    gc.freeze()  # What is loaded by now lives for ever, and needn't be looked at in each collection.


def serve(listener: socket.socket) -> NoReturn:
    config = uvicorn.Config(
        "replyqa.server.asgi:application",
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_keep_alive=75,  # Longer than a proxy's or client's usual minute, so that they are the ones to close.
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    logging.shutdown()
    sys.stdout.flush()
    # Don't wait for threads that are waiting on a model: their jobs are leased, and are taken up at the next start.
    os._exit(0)
