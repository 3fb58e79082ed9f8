"""The web application: Django on a pool of threads, behind the size limits and a watch on the caller.

Views are synchronous. Django's own ASGI handler would start a thread, and open a database connection, for each request.
"""

import asyncio
import json
from concurrent.futures import Future
from typing import Any

from a2wsgi import WSGIMiddleware
from a2wsgi.asgi_typing import Receive, Send
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from replyqa.core import limits

Event = dict[str, Any]

wsgi_application: Any = get_wsgi_application()
django_application: Any = WSGIMiddleware(wsgi_application, workers=settings.REPLYQA_WEB_THREADS)


async def application(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    if scope["type"] != "http":
        return await django_application(scope, receive, send)  # type: ignore[no-any-return]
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
    async def whole_body() -> Event:
        return {"type": "http.request", "body": body}

    async def watch() -> None:
        await receive()  # The body has been read, so the only event left is the disconnect.
        gone.set_result(None)

    gone: Future[None] = Future()
    # Django reads only as much as Content-Length says, which a chunked request doesn't give.
    headers = [header for header in scope["headers"] if header[0] not in (b"content-length", b"transfer-encoding")]
    scope = scope | {"headers": [*headers, (b"content-length", b"%d" % len(body))], "caller_gone": gone}
    watching = asyncio.create_task(watch())
    try:
        await django_application(scope, whole_body, send)
    finally:
        watching.cancel()


async def _refuse(send: Send, limit: int) -> None:
    error = {"code": "request_too_large", "message": f"A request may have at most {limit:,} bytes.", "field": None}
    body = json.dumps({"error": error}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 413, "headers": headers})
    await send({"type": "http.response.body", "body": body})
