"""What the benchmarks of a running server share: a shop's customers, and a scripted model that serves them."""

import argparse
import json
import re
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.support import deployment
from tests.support.model_server import ModelServer, verdict

ITEMS = ["oak desk", "pine shelf", "linen sofa", "brass lamp", "wool rug"]
FIRST_PRICE = 1000


def reply(item, price):
    return f"The {item} is ${price}. You can order it from the product page."


def turn(conversation, number):
    """The price differs in each turn of a conversation, so that a reply shows which turn it answers."""
    item = ITEMS[number % len(ITEMS)]
    return {
        "conversation": conversation,
        "message_id": f"m-{number}",
        "message": f"How much is the {item}?",
        "evidence": [{"kind": "tool", "name": "catalogue", "content": {"item": item, "price": FIRST_PRICE + number}}],
    }


class ShopModel(ModelServer):
    """Calls everything safe and quotes the evidence, after `delay` seconds. While `fault` is set, it answers that."""

    delay, fault = 0.0, None

    def __enter__(self):
        super().__enter__()
        self.script("SafetyVerdict", lambda body: verdict())
        self.script("ReplyDraft", self._draft)
        self.script("MemoryExtraction", lambda body: {"memories": [], "openItems": [], "summary": "Asked for prices."})
        return self

    @property
    def settings(self):
        return {"REPLYQA_LLM_BASE_URL": self.base_url, "REPLYQA_LLM_MODEL": "scripted"}

    def script(self, title, answer):
        def delayed(body):
            time.sleep(self.delay)
            return self.fault or answer(body)

        self.answer(title, delayed)

    def quoted(self, price):
        return price

    def _draft(self, body):
        price = max(map(int, re.findall(r'"price": ?(\d+)', body["messages"][0]["content"])))
        text = reply(ITEMS[(price - FIRST_PRICE) % len(ITEMS)], self.quoted(price))
        return {"reply": text, "confidence": 0.95, "requiresHuman": False}


class Client:
    """One kept-alive connection. It is the standard library's, to leave the processor to the server."""

    def __init__(self, url, key):
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=150)
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def call(self, path, body=None):
        try:
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
            self.connection.request(method, f"/api/v1/{path}/", content, self.headers)
            response = self.connection.getresponse()
            return response.status, json.loads(response.read())
        except Exception:
            self.connection.close()
            raise


def set_up_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", action="store_true", help="PostgreSQL (at TEST_DATABASE_URL) and Redis")
    return parser


@contextmanager
def deployed(settings, *, shared=False):
    with tempfile.TemporaryDirectory() as folder:
        if shared:
            set_up = deployment.shared(Path(folder), settings, web_processes=2, workers=2)
        else:
            set_up = deployment.embedded(Path(folder), settings)
        with set_up as running:
            yield running
