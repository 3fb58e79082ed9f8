"""Input past each stated limit, sent to a server that may take only 200 MB more than it has at rest. Linux only.

Exits with 1 if any is not refused, or the server doesn't answer a good request afterwards.
"""

import json
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from itertools import repeat
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from benchmarks import shop

MEGABYTE, HEADROOM = 2**20, 200 * 2**20
TURN = shop.turn("c-1", 0) | {"draft": shop.reply("oak desk", 1000)}
TURNS, CHAT, UPLOAD = "/api/v1/turns/", "/v1/chat/completions", "/admin/knowledge/import/"


def turn_with(**changes):
    return json.dumps(TURN | changes).encode()


PAST_A_LIMIT = {
    "a gigabyte, announced": (TURNS, b"", {"Content-Length": str(2**30)}),
    "a gigabyte, in chunks": (TURNS, repeat(b" " * MEGABYTE, 1024), {}),
    "a gigabyte, as an upload": (UPLOAD, repeat(b" " * MEGABYTE, 1024), {"Content-Type": "multipart/form-data"}),
    "a message of a million characters": (TURNS, turn_with(message="9" * 10**6), {}),
    "the same to the OpenAI route": (CHAT, json.dumps({"messages": [{"role": "user", "content": "9" * 10**6}]}), {}),
    "a million levels of JSON": (TURNS, b"[" * 10**6, {}),
    "a number of a million digits": (TURNS, b'{"confidence": ' + b"9" * 10**6 + b"}", {}),
    "50,000 items of evidence": (TURNS, turn_with(evidence=[{"kind": "tool"}] * 50_000), {}),
    "25,000 messages of history": (TURNS, turn_with(history=[{"role": "user", "content": "a"}] * 25_000), {}),
}


def send(url, key, path, body, headers):
    """The client goes on sending for as long as the server lets it, as a careless one would."""
    connection = HTTPConnection(urlsplit(url).netloc, timeout=60)
    started = time.perf_counter()
    with suppress(ConnectionError):
        connection.request("POST", path, body, {"Authorization": f"Bearer {key}", **headers})
    return connection.getresponse().status, (time.perf_counter() - started) * 1000


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def main():
    with shop.ShopModel() as model, shop.deployed(model.settings) as deployment:
        [key] = deployment.add_agent("shop", 'mode = "auto"')
        deployment.start()
        deployment.wait_until_ready()
        send(deployment.url, key, TURNS, turn_with(), {})
        server = psutil.Process(deployment.processes["server"].pid)
        cap, at_rest = server.memory_info().data + HEADROOM, peak_megabytes(server)
        server.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        answers = {name: send(deployment.url, key, *request) for name, request in PAST_A_LIMIT.items()}
        after, _ = send(deployment.url, key, TURNS, turn_with(conversation="c-2"), {})
        growth = peak_megabytes(server) - at_rest
    for name, (status, milliseconds) in answers.items():
        print(f"{status}  {milliseconds:6.0f} ms  {name}")
    print(f"Peak memory grew by {growth:.0f} MB. A good request afterwards: {after}")
    return int(after != 200 or any(status not in (400, 413) for status, _ in answers.values()))


sys.exit(main())
