"""Real connections, plain and with TLS, to a server of the test's own on loopback."""

import socket
import ssl
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from replyqa import net
from replyqa.net import client

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


@pytest.fixture(autouse=True)
def network(settings):
    """In place of the fake one."""
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    client._pool.cache_clear()
    yield
    client._pool.cache_clear()


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=Loopback"), timedelta(days=1)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    unsigned = unsigned.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    file = tmp_path_factory.mktemp("tls") / "loopback.pem"
    file.write_bytes(
        unsigned.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)
        + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )
    return file


class Answering(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while line := self.rfile.readline():
                if line == b"\r\n":
                    self.server.asked.set()
                    self.wfile.write(self.server.answer)
                    if self.server.hangs_up:
                        self.connection.shutdown(socket.SHUT_WR)
                        socket.socket.recv(self.connection, 1)
                        break
        self.server.caller_left.set()


class Server(ThreadingTCPServer):
    daemon_threads, answer, hangs_up, tls, connections = True, OK, False, None, 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answering)
        self.asked, self.caller_left = threading.Event(), threading.Event()

    def get_request(self):
        self.connections += 1
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection, address

    def get(self, **options):
        url = f"{'https' if self.tls else 'http'}://127.0.0.1:{self.server_address[1]}/"
        return net.request("GET", url, **{"allow_private": True, "keep_alive": True} | options)


@pytest.fixture(params=["http", "https"])
def server(request, certificate, monkeypatch):
    monkeypatch.setattr(client, "_tls_context", lambda: ssl.create_default_context(cafile=certificate))
    with Server() as server:
        if request.param == "https":
            server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            server.tls.load_cert_chain(certificate)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_long_answers_arrive_whole_on_one_connection(server):
    body = bytes(range(256)) * 12_000
    server.answer = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
    assert [server.get(max_bytes=len(body)).content == body for _ in range(2)] == [True, True]
    assert server.connections == 1


def test_a_connection_is_reused_only_under_the_policy_that_vetted_it(server):
    server.get()
    with pytest.raises(net.NetError, match="private address"):
        server.get(allow_private=False)


def test_a_connection_with_an_answer_left_unread_is_not_used_again(server):
    with pytest.raises(net.NetError, match="over 1 bytes"):
        server.get(max_bytes=1)
    assert server.caller_left.wait(20)
    assert (server.get().text, server.connections) == ("ok", 2)


def test_no_connection_is_kept_unasked(server):
    server.get(keep_alive=False)
    assert server.caller_left.wait(20)


def test_an_answer_may_end_with_its_connection(server):
    server.answer, server.hangs_up = b"HTTP/1.1 200 OK\r\n\r\n" + b"x" * 500_000, True
    assert len(server.get().content) == 500_000


def test_a_connection_that_the_server_closed_is_not_used_again(server):
    server.hangs_up = True
    server.get()
    assert server.caller_left.wait(20)
    assert (server.get().text, server.connections) == ("ok", 2)


def test_a_server_that_talks_on_after_its_answer_is_hung_up_on(server):
    server.answer = OK + b"x" * 30_000_000
    assert server.get().text == "ok"
    assert server.caller_left.wait(20)


def test_an_answer_cut_short_is_broken(server):
    server.answer, server.hangs_up = OK[:-1], True
    with pytest.raises(net.NetError, match="broke off"):
        server.get()


def test_cancelling_hangs_up(server):
    server.answer, cancel = b"", Future()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.get, cancel=cancel, timeout=60)
        assert server.asked.wait(20)
        cancel.set_result(None)
        assert isinstance(waiting.exception(), net.Cancelled)
    assert server.caller_left.wait(20)


@pytest.mark.parametrize("server", ["https"], indirect=True)
def test_an_unknown_certificate_is_refused(server, monkeypatch):
    monkeypatch.setattr(client, "_tls_context", lambda: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    with pytest.raises(net.NetError) as raised:
        server.get()
    assert (raised.value.kind, raised.value.may_have_arrived, server.asked.is_set()) == ("tls", False, False)
