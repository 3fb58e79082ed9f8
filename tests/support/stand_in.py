"""What the stand-ins for outside services share: a loopback server, a log of requests, and scripted mishaps."""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.support.model_server import Disconnect, Raw


class AnswerLost:
    """The service does the work, and the connection breaks before it says so."""


@dataclass
class Call:
    path: str
    query: dict
    headers: Any
    content: bytes

    @property
    def route(self):
        return self.path.rpartition("/")[2]

    @property
    def body(self):
        return json.loads(self.content or "{}")


class StandIn(ThreadingHTTPServer):
    """On its own, a webhook receiver that accepts everything. A service overrides `respond`."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.callback_url = ""
        self.requests, self.mishaps, self.lock = [], defaultdict(list), threading.RLock()
        self.http = httpx.Client(timeout=60, trust_env=False, verify=False)  # Loopback only, so it loads no roots.
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
        self.http.close()

    def call_back(self, method, url, content=b"", headers=None):
        """How the service reaches ReplyQA. A test with no web server replaces it."""
        return self.http.request(method, url, content=content, headers=headers)

    def fail(self, route, *mishaps):
        """The next requests whose path ends in `route` each meet one: a Raw, Disconnect(), AnswerLost() or None."""
        self.mishaps[route] += mishaps

    def calls(self, route):
        return [call for call in self.requests if call.route == route]

    def respond(self, call):
        return Raw({})


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        server, target = self.server, urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(target.path, dict(parse_qsl(target.query)), self.headers, content)
        with server.lock:
            server.requests.append(call)
            mishap = server.mishaps[call.route].pop(0) if server.mishaps[call.route] else None
            answer = mishap if isinstance(mishap, Raw | Disconnect) else server.respond(call)
        if not isinstance(mishap, AnswerLost | Disconnect):
            with suppress(ConnectionError):
                self.send(answer)

    do_GET = do_POST

    def send(self, raw):
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
