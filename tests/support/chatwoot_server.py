"""A stand-in for Chatwoot with one Agent Bot, written from its documented behaviour."""

import hashlib
import hmac
import itertools
import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field

from tests.support.model_server import Raw
from tests.support.stand_in import StandIn

ACCOUNT, ACCESS_TOKEN, SECRET = 1, "the-bot-access-token", "the-bot-webhook-secret"
CONTACT, STAFF, BOT = (
    {"id": 55, "name": "Ann"},
    {"id": 3, "name": "Lin", "type": "user"},
    {"id": 1, "type": "agent_bot"},
)


@dataclass
class Chat:
    status: str = "pending"
    team: int | None = None
    public: list = field(default_factory=list)
    notes: list = field(default_factory=list)


class ChatwootServer(StandIn):
    def __init__(self):
        super().__init__()
        self.chats, self.files, self.numbers = defaultdict(Chat), {}, itertools.count(900)
        self.echoes = []  # Chatwoot tells the bot of the bot's own messages too: see `echo`.

    def form(self, kind="chatwoot"):
        secrets = {"access_token": ACCESS_TOKEN, "secret": SECRET}
        return {"base_url": self.url, "account_id": ACCOUNT, "hand_over": "needed", **secrets}

    def customer_writes(self, content, *, number=12, **fields):
        chat = self.chats[number]
        chat.status = "pending" if chat.status == "resolved" else chat.status
        return self.post(self.message(content, number=number, **fields))

    def staff_write(self, content, *, number=12, private=False):
        self.chats[number].status = "open"
        return self.post(self.message(content, number=number, message_type="outgoing", sender=STAFF, private=private))

    def staff_resolve(self, number=12):
        self.chats[number].status = "resolved"
        return self.post({"event": "conversation_resolved", "id": number, "status": "resolved"})

    def echo(self):
        """Deliver the webhooks that the bot's own requests caused."""
        due, self.echoes = self.echoes, []
        return [self.post(event) for event in due]

    def message(self, content, *, number=12, **fields):
        conversation = {"id": number, "status": self.chats[number].status, "meta": {"sender": CONTACT}}
        event = {"event": "message_created", "id": next(self.numbers), "account": {"id": ACCOUNT}, "private": False}
        return (
            event
            | {"content": content, "message_type": "incoming", "sender": CONTACT, "conversation": conversation}
            | fields
        )

    def post(self, event, *, secret=SECRET, ago=0):
        """With no `secret`, as Chatwoot before 4.13 does."""
        body, timestamp = json.dumps(event).encode(), str(int(time.time() - ago))
        headers = {"Content-Type": "application/json"}
        if secret:
            digest = hmac.new(secret.encode(), f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()
            headers |= {"X-Chatwoot-Timestamp": timestamp, "X-Chatwoot-Signature": f"sha256={digest}"}
        return self.call_back("POST", self.callback_url, body, headers)

    def respond(self, call):
        if call.path in self.files:
            return self.files[call.path]
        if call.headers.get("api_access_token") != ACCESS_TOKEN:
            return Raw({"error": "Invalid Access Token"}, 401)
        found = re.fullmatch(rf"/api/v1/accounts/{ACCOUNT}/conversations/(\d+)/(\w+)", call.path)
        if not found or int(found[1]) not in self.chats:
            return Raw({"error": "Resource could not be found"}, 404)
        return getattr(self, f"api_{found[2]}")(int(found[1]), **call.body)

    def api_messages(self, number, content, message_type, private=False):
        if len(content) > 150_000:
            return Raw({"error": "Content is too long"}, 422)
        chat = self.chats[number]
        (chat.notes if private else chat.public).append(content)
        event = self.message(content, number=number, message_type=message_type, private=private, sender=BOT)
        self.echoes.append(event)
        return Raw({"id": event["id"], "message_type": 1, "private": private})

    def api_toggle_status(self, number, status=None):
        chat = self.chats[number]
        chat.status = status or ("resolved" if chat.status == "open" else "open")
        self.echoes.append({"event": "conversation_opened", "id": number, "status": chat.status})
        return Raw({"payload": {"success": None, "current_status": chat.status}})

    def api_assignments(self, number, team_id):
        self.chats[number].team = team_id
        return Raw({"id": team_id})
