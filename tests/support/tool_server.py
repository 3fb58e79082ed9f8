"""A business's own server on loopback, for the agent's tools to call.

`answer(path, *items)` scripts a path: each request takes the next item, and the last repeats. An item is any JSON, or
the model server's Raw, Disconnect, Hang or Block, or a function from the request to one of those.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from tests.support.model_server import Block, Disconnect, Hang, Raw


@dataclass
class Received:
    method: str
    target: str
    headers: Any
    body: Any


class ToolServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.scripts, self.closing = [], {}, threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, path, *items):
        self.scripts[path] = list(items)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def respond(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            return  # The client died while it was sending.
        received = Received(self.command, self.path, self.headers, json.loads(body or "null"))
        self.server.requests.append(received)
        script = self.server.scripts.get(urlsplit(self.path).path, [Raw(b"", 501)])
        item = script.pop(0) if len(script) > 1 else script[0]
        if callable(item):
            item = item(received)
        if isinstance(item, Block):
            item.event.wait(60)
            item = item.item
        if isinstance(item, Hang):
            self.server.closing.wait()
        elif not isinstance(item, Disconnect):
            with suppress(ConnectionError):
                self.send(item if isinstance(item, Raw) else Raw(item))

    def send(self, raw):
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **raw.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond
