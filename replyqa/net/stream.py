"""A connection for httpcore, directly on the event loop's transport.

With httpcore's own, every request asks the kernel whether each idle connection is still open, and goes round the loop
for each read and write. Here the loop says when something arrives.
"""

import asyncio
import ssl
from typing import Any, Self

import httpcore2

MOST_UNASKED_BYTES = 65_536


class Stream(asyncio.Protocol, httpcore2.AsyncNetworkStream):
    """It ignores httpcore's timeouts for each step: the whole request runs under one deadline."""

    transport: Any

    def __init__(self) -> None:
        self.unread = bytearray()
        self.has_news = asyncio.Event()  # Set while there are unread bytes, and for good once it has ended.
        self.has_ended = self.is_being_read = False
        self.error: Exception | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.unread += data
        self.has_news.set()
        # A request reads all that comes, up to its cap. Pausing here instead would lose the end of a TLS stream.
        if not self.is_being_read and len(self.unread) > MOST_UNASKED_BYTES:
            self.connection_lost(ConnectionAbortedError())
            self.transport.abort()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.has_ended:
            self.has_ended, self.error = True, exc
            self.has_news.set()

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self.is_being_read = True
        await self.has_news.wait()
        self.is_being_read = False
        if self.error and not self.unread:
            raise httpcore2.ReadError(self.error)
        data = bytes(self.unread[:max_bytes])
        del self.unread[:max_bytes]
        if not self.unread and not self.has_ended:
            self.has_news.clear()
        return data

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """It needn't wait for the other side, since a request's body is all in memory already."""
        if self.has_ended or self.transport.is_closing():
            raise httpcore2.WriteError
        self.transport.write(buffer)

    async def aclose(self) -> None:
        self.transport.abort()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> Self:
        # Bytes from before the handshake are nobody's word, and must not be read as if they had come through it.
        if self.has_news.is_set():
            self.transport.abort()
            raise httpcore2.ConnectError(ssl.SSLError("The server spoke or hung up before the handshake."))
        loop = asyncio.get_running_loop()
        try:
            self.transport = await loop.start_tls(self.transport, self, ssl_context, server_hostname=server_hostname)
        except OSError as error:
            raise httpcore2.ConnectError(error) from None
        return self

    def get_extra_info(self, info: str) -> Any:
        return self.has_news.is_set() if info == "is_readable" else None
