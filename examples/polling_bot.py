"""A bot that brings its own drafts. Type as the customer; approved replies arrive through the outbox.

REPLYQA_KEY=$(replyqa apikey example --agent shop) python examples/polling_bot.py
"""

import os
import sys
import threading
import time
import uuid

import httpx

URL = os.environ.get("REPLYQA_URL", "http://127.0.0.1:8000")
api = httpx.Client(
    base_url=f"{URL}/api/v1", headers={"Authorization": f"Bearer {os.environ['REPLYQA_KEY']}"}, timeout=130
)
conversation = f"example-{uuid.uuid4().hex[:8]}"
shown = set()


def show(delivery_id, text):
    if delivery_id not in shown:  # A delivery can arrive twice, always under the same id.
        shown.add(delivery_id)
        print(f"bot: {text}", flush=True)


def answer(message):
    product = {"item": "oak desk", "price": 329}  # Your own look-up and your own model go here.
    turn = {
        "conversation": conversation,
        "message_id": uuid.uuid4().hex,
        "message": message,
        "evidence": [{"kind": "tool", "name": "catalogue", "content": product}],
        "draft": "The oak desk is $299. You can order it from the product page.",  # Wrong, so it is held.
    }
    result = api.post("/turns/", json=turn).raise_for_status().json()
    print(f"({result['outcome']})", flush=True)
    if result["reply"] is not None:
        show(result["delivery_id"], result["reply"])


def collect():
    while True:
        for delivery in api.get("/outbox/", params={"conversation": conversation}).raise_for_status().json()["results"]:
            show(delivery["id"], delivery["text"])
            api.post(f"/outbox/{delivery['id']}/ack/").raise_for_status()
        time.sleep(1)


threading.Thread(target=collect, daemon=True).start()
for line in filter(str.strip, sys.stdin):
    answer(line.strip())
