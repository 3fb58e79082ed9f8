"""The web application: Django on a pool of threads, behind the size limits and a watch on the caller.

Views are synchronous. Django's own ASGI handler would start a thread, and open a database connection, for each request.
"""

import asyncio
import json
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from io import BytesIO
from typing import Any

from a2wsgi.asgi_typing import Receive, Send
from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from replyqa.core import limits

Event = dict[str, Any]

wsgi_application: Any = get_wsgi_application()
_threads = ThreadPoolExecutor(settings.REPLYQA_WEB_THREADS, "web")


async def application(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["type"] != "http":
        return None
    headers = dict(scope["headers"])
    is_upload = scope["path"].startswith("/admin/") and headers.get(b"content-type", b"").startswith(b"multipart/")
    limit = limits.UPLOAD_BYTES if is_upload else limits.REQUEST_BYTES
    if int(headers.get(b"content-length", 0)) > limit:
        return await _refuse(send, limit)
    body = bytearray()
    while True:
        event = await receive()
        if event["type"] != "http.request":
            return None
        body += event.get("body", b"")
        if len(body) > limit:
            return await _refuse(send, limit)
        if not event.get("more_body"):
            return await _serve(scope, bytes(body), receive, send)


async def _serve(scope: dict[str, Any], body: bytes, receive: Receive, send: Send) -> None:
    async def watch() -> None:
        await receive()  # The body has been read, so the only event left is the disconnect.
        gone.set_result(None)

    gone: Future[None] = Future()
    # Django reads only as much as Content-Length says, which a chunked request doesn't give.
    headers = [header for header in scope["headers"] if header[0] not in (b"content-length", b"transfer-encoding")]
    scope = scope | {"headers": [*headers, (b"content-length", b"%d" % len(body))], "caller_gone": gone}
    environ = build_environ(scope, BytesIO(body))  # type: ignore[arg-type]
    loop, watching = asyncio.get_running_loop(), asyncio.create_task(watch())
    try:
        await _send_all(send, await loop.run_in_executor(_threads, copy_context().run, _respond, environ, send, loop))
    finally:
        watching.cancel()


def _respond(environ: Any, send: Send, loop: asyncio.AbstractEventLoop) -> list[Event]:
    """Run Django, and return what is left to send. Only a stream, such as a download, makes this thread wait."""
    events: list[Event] = []

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        raw = [(name.lower().encode("latin-1"), value.strip().encode("latin-1")) for name, value in headers]
        events.append({"type": "http.response.start", "status": int(status[:3]), "headers": raw})

    with closing(wsgi_application(environ, start_response)) as response:
        for chunk in response:
            events.append({"type": "http.response.body", "body": chunk, "more_body": True})
            if response.streaming:
                asyncio.run_coroutine_threadsafe(_send_all(send, events), loop).result()
                events.clear()
    return [*events, {"type": "http.response.body", "body": b""}]


async def _send_all(send: Send, events: list[Any]) -> None:
    for event in events:
        await send(event)


async def _refuse(send: Send, limit: int) -> None:
    error = {"code": "request_too_large", "message": f"A request may have at most {limit:,} bytes.", "field": None}
    body = json.dumps({"error": error}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
