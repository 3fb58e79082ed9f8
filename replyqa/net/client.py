import asyncio
import logging
import ssl
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future
from contextlib import aclosing
from functools import cache
from typing import Any

import httpcore2
import httpx2
from django.conf import settings

from replyqa.core.db import connection_release
from replyqa.net import loop
from replyqa.net.errors import Kind, NetError
from replyqa.net.guard import GuardedBackend, Policy

DEFAULT_TIMEOUT = 10.0
DEFAULT_MAX_BYTES = 1_000_000
IDLE_CONNECTIONS = 32
# Under the five seconds after which many servers hang up, so that no request starts on a closing connection.
IDLE_SECONDS = 4.0
FRAMING_HEADERS = (b"content-encoding", b"content-length", b"transfer-encoding")

# Below this level it logs response headers, which can hold cookies and signed addresses.
logging.getLogger("httpcore2").setLevel(logging.WARNING)


def request(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    json: Any = None,
    content: bytes | str | None = None,
    params: Mapping[str, Any] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    max_bytes: int = DEFAULT_MAX_BYTES,
    allow_private: bool = False,
    keep_alive: bool = False,
    cancel: Future[None] | None = None,
) -> httpx2.Response:
    """Send one request and return its whole response, whatever the status, or raise `NetError`.

    Nothing is retried and no redirect is followed. `timeout` covers everything from the name look-up to the last
    byte, and `max_bytes` counts the body after decompression. `params` are added to the URL's own.

    `keep_alive` reuses connections. Leave it off where `may_have_arrived` matters: a failure on a reused connection
    is always ambiguous.
    """
    exchange = _Exchange(_prepare(method, url, headers, json, content, params), timeout, max_bytes)
    allowed = () if allow_private else tuple(getattr(settings, "REPLYQA_ALLOWED_PRIVATE_HOSTS", ()))
    connection_release()  # Here, so that no caller can keep one of the database's few connections while it waits.
    return loop.run(lambda: exchange.run(Policy(allow_private, allowed), keep_alive), cancel)


def _prepare(
    method: str,
    url: str,
    headers: Mapping[str, str] | None,
    json: Any,
    content: bytes | str | None,
    params: Mapping[str, Any] | None,
) -> httpx2.Request:
    try:
        target = httpx2.URL(url).copy_merge_params(params) if params else httpx2.URL(url)
        usable = target.scheme in {"http", "https"} and target.host and (target.port is None or 0 < target.port < 65536)
    except (httpx2.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise NetError("The address is not a valid http:// or https:// URL.", kind="invalid")
    try:
        prepared = httpx2.Request(method, target, headers=headers, json=json, content=content)
    except ValueError:
        raise NetError("A header or the body holds a value that cannot be sent.", kind="invalid") from None
    prepared.headers.setdefault("User-Agent", "ReplyQA")
    prepared.headers.setdefault("Accept-Encoding", "gzip")
    if target.userinfo and "Authorization" not in prepared.headers:
        return next(httpx2.BasicAuth(target.username, target.password).auth_flow(prepared))
    return prepared


class _Exchange:
    """One request on the connection pool itself. An httpx client would log the URL and keep cookies."""

    def __init__(self, prepared: httpx2.Request, timeout: float, max_bytes: int) -> None:
        self.request = prepared
        self.timeout = timeout
        self.max_bytes = max_bytes
        self.host = prepared.url.host
        self.sending_began = False

    async def run(self, policy: Policy, keep_alive: bool) -> httpx2.Response:
        # The libraries' messages can quote a header or the URL, so none is passed on or chained.
        try:
            async with asyncio.timeout(self.timeout):
                return await self._send(_pool(asyncio.get_running_loop(), policy, keep_alive))
        except (TimeoutError, httpcore2.TimeoutException):
            raise self._error("timeout", f"{self.host} did not answer within {self.timeout:.3g} s.") from None
        except httpcore2.LocalProtocolError:
            raise NetError("The method or a header holds a character that HTTP forbids.", kind="invalid") from None
        except (httpcore2.NetworkError, httpcore2.ProtocolError, httpx2.DecodingError, OSError) as error:
            if self.sending_began:
                raise self._error("broken", f"The answer from {self.host} broke off or was not HTTP.") from None
            if any(isinstance(cause, ssl.SSLError) for cause in (error, *error.args)):
                raise self._error("tls", f"TLS with {self.host} failed. Check its certificate and port.") from None
            raise self._error("unreachable", f"Could not connect to {self.host}.") from None

    async def _send(self, pool: httpcore2.AsyncConnectionPool) -> httpx2.Response:
        url = self.request.url
        async with pool.stream(
            self.request.method,
            httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path),
            headers=self.request.headers.raw,
            content=self.request.content,
            extensions={"trace": self._trace},
        ) as raw:
            chunks = self._capped(raw.aiter_stream())
            if any(name.lower() == b"content-encoding" for name, _ in raw.headers):
                chunks = self._capped(httpx2.Response(raw.status, headers=raw.headers, content=chunks).aiter_bytes())
            body = b"".join([chunk async for chunk in chunks])
        headers = [(name, value) for name, value in raw.headers if name.lower() not in FRAMING_HEADERS]
        return httpx2.Response(raw.status, headers=headers, content=body)

    async def _capped(self, chunks: Any) -> AsyncIterator[bytes]:
        size = 0
        async with aclosing(chunks):
            async for chunk in chunks:
                size += len(chunk)
                if size > self.max_bytes:
                    raise self._error("too_large", f"The answer from {self.host} is over {self.max_bytes:,} bytes.")
                yield chunk

    async def _trace(self, event: str, details: Mapping[str, Any]) -> None:
        if event == "http11.send_request_headers.started":
            self.sending_began = True

    def _error(self, kind: Kind, message: str) -> NetError:
        return NetError(message, kind=kind, may_have_arrived=self.sending_began)


@cache
def _pool(owner: asyncio.AbstractEventLoop, policy: Policy, keep_alive: bool) -> httpcore2.AsyncConnectionPool:
    """A connection belongs to the loop that opened it, and is reused only under the policy that vetted it."""
    return httpcore2.AsyncConnectionPool(
        ssl_context=_tls_context(),
        max_connections=None,
        max_keepalive_connections=IDLE_CONNECTIONS if keep_alive else 0,
        keepalive_expiry=IDLE_SECONDS,
        network_backend=GuardedBackend(policy),
    )


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
