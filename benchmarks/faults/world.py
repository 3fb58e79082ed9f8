"""What stands around ReplyQA: a model that sometimes invents a price, customers, a reviewer and a webhook receiver."""

import time
from http.client import HTTPException
from typing import NamedTuple

from benchmarks import shop
from tests.support.model_server import Raw
from tests.support.tool_server import ToolServer

INVENTED = 5000  # Added to a price, which no evidence then has.
SUBSCRIBE = """
from audit.events import SYSTEM
from replyqa.channels.adapters.api import ApiOptions
from replyqa.channels.services import channel_save
from replyqa.agents.models import Agent
from replyqa.delivery.boundaries import api_channel
channel = api_channel(Agent.objects.get(slug="shop"))
options = ApiOptions({{"url": "{url}"}}, connection=channel)
assert options.is_valid(), options.errors
channel_save(channel=channel, options=options, actor=SYSTEM)
"""


class Shown(NamedTuple):
    conversation: str
    key: str
    text: str
    pushed: bool


class Model(shop.ShopModel):
    delay = 0.1

    def quoted(self, price):
        return price + INVENTED if price % 7 == 0 else price


class Receiver(ToolServer):
    """`shown` is all that reached a customer, in order. While it hangs, it takes a reply without saying so."""

    def __init__(self):
        super().__init__()
        self.shown, self.fault = [], None
        self.answer("/replies", self._take)

    def subscribe(self, deployment):
        deployment.installation.run("shell", "-c", SUBSCRIBE.format(url=f"{self.url}/replies"))

    def _take(self, request):
        fault, data = self.fault, request.body["data"]
        if not isinstance(fault, Raw):
            self.shown.append(Shown(data["conversation"], request.headers["webhook-id"], data["text"], pushed=True))
        return fault or {}


class Customers:
    """Half of them wait for each reply. The rest get theirs by webhook, and sometimes write again without waiting."""

    def __init__(self, url, keys, receiver, deadline):
        self.url, self.keys, self.receiver, self.deadline = url, keys, receiver, deadline
        self.accepted, self.retries = [], 0

    def leave(self):
        self.deadline = 0

    def talk(self, customer, turns):
        bot, reviewer = (shop.Client(self.url, key) for key in self.keys)
        name, waits = f"c-{customer}", customer % 2 == 0
        for number in range(turns):
            turn = self._insist(bot, "turns", shop.turn(name, number) | {"wait": waits})
            self.accepted.append((name, f"m-{number}", turn["id"]))
            if waits and turn["reply"]:
                self.receiver.shown.append(Shown(name, turn["delivery_id"], turn["reply"], pushed=False))
            while turn["outcome"] == "pending" and number % 5:
                time.sleep(0.5)
                turn = self._insist(bot, f"turns/{turn['id']}")
            if turn["draft_status"] == "pending":
                self._review(reviewer, turn, overrides=number % 2 == 1)
            # Without a pause, a model that fails fast would use up the turns.
            time.sleep(0.5)

    def _review(self, reviewer, turn, *, overrides):
        """Decide each draft, or the conversation's later ones would wait behind it."""
        gated, decision, body = turn["quality"], "approve", {"revision": 1}
        if not gated or not (gated["passed"] or overrides):
            decision = "reject"
        elif not gated["passed"]:
            body["override_reason"] = "The price was agreed by phone."
        self._insist(reviewer, f"drafts/{turn['draft_id']}/{decision}", body, also=409)

    def _insist(self, client, path, body=None, also=None):
        """Repeat a request until it is answered, as a bot should. Any error that is answered ends the run."""
        while time.monotonic() < self.deadline:
            try:
                status, answer = client.call(path, body)
            except (OSError, HTTPException):
                self.retries += 1
                time.sleep(1)
            else:
                assert status in (200, 202, also), (path, status, answer)
                return answer
        raise TimeoutError(path)
