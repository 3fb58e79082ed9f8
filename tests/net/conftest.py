"""The resolver and the socket are both fakes: no test here looks up a name or opens a connection."""

import asyncio
import threading

import httpcore2
import pytest

from replyqa.net import guard


class FakeSocket(httpcore2.AsyncNetworkStream):
    def __init__(self, network):
        self.network = network
        self.chunks = iter(network.answer)

    async def read(self, max_bytes, timeout=None):
        self.network.reading.set()
        await asyncio.sleep(self.network.seconds_per_read)
        return next(self.chunks, b"")

    async def write(self, buffer, timeout=None):
        self.network.sent += buffer

    async def aclose(self):
        self.network.closed.set()

    async def start_tls(self, ssl_context, server_hostname=None, timeout=None):
        self.network.handshakes.append((server_hostname, ssl_context.check_hostname))
        if self.network.tls_error:
            raise httpcore2.ConnectError(self.network.tls_error)
        return self


class FakeNetwork:
    def __init__(self):
        self.names = {"shop.example": ["8.8.8.8"]}
        self.refusing = set()
        self.answer = [b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"]
        self.seconds_per_read = self.seconds_to_resolve = 0
        self.tls_error = None
        self.looked_up, self.connected, self.handshakes, self.sent = [], [], [], b""
        self.reading, self.closed = threading.Event(), threading.Event()

    async def resolve(self, host, port):
        self.looked_up.append(host)
        await asyncio.sleep(self.seconds_to_resolve)
        if host not in self.names:
            raise OSError("No such name.")
        return self.names[host]

    async def connect(self, address, port, timeout):
        self.connected.append((address, port))
        if address in self.refusing:
            raise httpcore2.ConnectError
        return FakeSocket(self)


@pytest.fixture(autouse=True)
def network(monkeypatch, settings):
    fake = FakeNetwork()
    monkeypatch.setattr(guard, "resolve", fake.resolve)
    monkeypatch.setattr(guard, "connect", fake.connect)
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    return fake
