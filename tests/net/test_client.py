import gzip
import itertools
import logging
import ssl
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from replyqa import net

URL = "https://shop.example/orders?token=s3cret"
OK = b"HTTP/1.1 200 OK\r\n"


def failure(url=URL, **options):
    with pytest.raises(net.NetError) as raised:
        net.request("POST", url, **options)
    assert "s3cret" not in str(raised.value)
    return raised.value


def gzipped(body):
    return [OK + b"Content-Encoding: gzip\r\n\r\n", gzip.compress(body)]


def test_the_request_is_sent_as_given(network):
    net.request("POST", URL, params={"id": "单 7"}, json={"note": "你好"}, headers={"X-Key": "k"})
    assert network.sent.startswith(b"POST /orders?token=s3cret&id=%E5%8D%95+7 HTTP/1.1\r\n")
    assert b"X-Key: k\r\n" in network.sent
    assert network.sent.endswith('{"note":"你好"}'.encode())


def test_a_login_in_the_url_becomes_basic_authentication(network):
    net.request("GET", "https://bot:pass@shop.example/")
    assert b"Authorization: Basic Ym90OnBhc3M=\r\n" in network.sent


@pytest.mark.parametrize("status", [301, 302, 307, 308, 429, 500])
def test_any_status_is_returned_and_nothing_is_followed_or_retried(network, status):
    network.answer = [b"HTTP/1.1 %d X\r\nLocation: http://other.example/\r\nContent-Length: 0\r\n\r\n" % status]
    assert net.request("GET", URL).status_code == status
    assert (network.looked_up, len(network.connected)) == (["shop.example"], 1)


def test_cookies_are_neither_kept_nor_logged(network, caplog):
    caplog.set_level(logging.DEBUG)
    network.answer = [OK + b"Set-Cookie: who=first\r\nContent-Length: 0\r\n\r\n"]
    for _ in range(2):
        net.request("GET", URL)
    assert b"who=first" not in network.sent
    assert "who=first" not in caplog.text
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize("answer", [[OK + b"\r\n", b"x" * 100], gzipped(b"x" * 100)], ids=["plain", "gzip"])
def test_a_body_of_exactly_the_cap_is_read(network, answer):
    network.answer = answer
    assert net.request("GET", URL, max_bytes=100).content == b"x" * 100


TOO_LARGE = {
    "by one byte": lambda: [OK + b"\r\n", b"x" * 101],
    "only once unpacked": lambda: gzipped(b"x" * 10_000),
    "without end": lambda: itertools.chain([OK + b"\r\n"], itertools.repeat(b"x" * 10)),
}


@pytest.mark.parametrize("answer", TOO_LARGE.values(), ids=TOO_LARGE)
def test_a_body_over_the_cap_is_dropped(network, answer):
    network.answer = answer()
    error = failure(max_bytes=100)
    assert (error.kind, error.permanent, error.may_have_arrived) == ("too_large", True, True)
    assert network.closed.wait(20)


def test_the_deadline_covers_the_name_look_up(network):
    network.seconds_to_resolve = 60
    error = failure(timeout=0.05)
    assert (error.kind, error.permanent, error.may_have_arrived) == ("timeout", False, False)


def test_the_deadline_ends_an_answer_that_trickles(network):
    net.request("GET", URL)  # loads the certificates, which would use up a short deadline
    network.closed.clear()
    network.answer = itertools.chain([OK + b"\r\n"], itertools.repeat(b" "))
    network.seconds_per_read = 0.01
    error = failure(timeout=0.5)
    assert (error.kind, error.may_have_arrived) == ("timeout", True)
    assert network.closed.wait(20)


BROKEN = {
    "nothing at all": [],
    "not HTTP": [b"220 mail ready\r\n\r\n"],
    "cut short": [OK + b"Content-Length: 10\r\n\r\nok"],
    "not the gzip it claims": [OK + b"Content-Encoding: gzip\r\n\r\nplain text"],
}


@pytest.mark.parametrize("answer", BROKEN.values(), ids=BROKEN)
def test_a_broken_answer_means_the_request_may_have_arrived(network, answer):
    network.answer = answer
    error = failure()
    assert (error.kind, error.permanent, error.may_have_arrived) == ("broken", False, True)


def test_a_failure_to_connect_means_it_did_not_arrive(network):
    unknown = failure("https://unknown.example/")
    network.tls_error = ssl.SSLCertVerificationError()
    untrusted = failure()
    network.refusing.add("8.8.8.8")
    outcomes = [(error.kind, error.may_have_arrived) for error in (unknown, untrusted, failure())]
    assert outcomes == [("unreachable", False), ("tls", False), ("unreachable", False)]
    assert network.sent == b""


@pytest.mark.parametrize("value", ["s3cret\r\nX-Other: 1", "s3cret密钥"])
def test_a_header_that_http_forbids_is_never_sent(network, value):
    error = failure(headers={"X-Key": value})
    assert (error.kind, error.may_have_arrived, network.sent) == ("invalid", False, b"")


def test_cancelling_closes_the_connection_and_stops_later_requests(network):
    network.seconds_per_read, cancel = 60, Future()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(net.request, "GET", URL, cancel=cancel, timeout=60)
        assert network.reading.wait(20)
        cancel.set_result(None)
        with pytest.raises(net.Cancelled):
            waiting.result()
    assert network.closed.wait(20)
    with pytest.raises(net.Cancelled):
        net.request("GET", URL, cancel=cancel)
    assert len(network.connected) == 1
