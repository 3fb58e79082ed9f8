"""A stand-in for WeCom, written from its documentation. It enforces the limits, and shares no code with the adapter."""

import base64
import hashlib
import itertools
import os
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import urlencode

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.support.model_server import Raw
from tests.support.stand_in import StandIn

# WeCom's own sample settings.
TOKEN, AES_KEY, CORP_ID = "QDG6eK", "jWmYm7qr5nMoAUwZRjGtBxmz3KA1tkAj3ykkR6q2B2C", "wx5823bf96d3bd56c7"
SECRET, AGENT_ID, ACCOUNT = "the-application-secret", 218, "wkShop"
MEMBERS = {"lin", "wei", "mycreate"}
NEW, QUEUED, WITH_STAFF, ENDED = 0, 2, 3, 4
NEXT_STATES = {0: {1, 2, 3}, 1: {2, 3}, 2: {3}, 3: {3, 4}, 4: set()}
REPEATED_MSGID = 95033


def encrypt(message, *, receive_id=CORP_ID, prefix=None):
    key, data = base64.b64decode(f"{AES_KEY}="), message.encode()
    plain = (prefix or os.urandom(16)) + len(data).to_bytes(4, "big") + data + receive_id.encode()
    pad = 32 - len(plain) % 32
    encryptor = Cipher(algorithms.AES(key), modes.CBC(key[:16])).encryptor()
    return base64.b64encode(encryptor.update(plain + bytes([pad]) * pad) + encryptor.finalize()).decode()


def sign(ciphertext, timestamp, nonce, token=TOKEN):
    return hashlib.sha1("".join(sorted([token, timestamp, nonce, ciphertext])).encode()).hexdigest()


def xml(**fields):
    return "<xml>" + "".join(f"<{name}><![CDATA[{value}]]></{name}>" for name, value in fields.items()) + "</xml>"


def errcode(code, message="refused"):
    return Raw({"errcode": code, "errmsg": message})


@dataclass
class Chat:
    state: int = ENDED
    wrote_at: float = 0
    allowance: int = 0
    received: list = field(default_factory=list)


class WeComServer(StandIn):
    def __init__(self):
        super().__init__()
        self.api_url = f"{self.url}/cgi-bin/"
        self.secret, self.trusts_caller = SECRET, True
        self.access_tokens = {}  # Each with the error that it now gets, or 0.
        self.sync_tokens, self.msgids, self.alerts_seen = set(), [], set()
        self.entries, self.page_sizes, self.media = [], [], {}
        self.chats, self.to_members = defaultdict(Chat), defaultdict(list)
        self.numbers = itertools.count(1)

    def form(self, kind="wecom_kf"):
        """What an operator copies from the console."""
        common = {"corp_id": CORP_ID, "secret": SECRET, "token": TOKEN, "aes_key": AES_KEY}
        return common if kind == "wecom_kf" else common | {"agent_id": AGENT_ID}

    # What people do in WeChat and WeCom.

    def customer_writes(self, text="", *, user="wmAnn", ago=0, announce=True, **other):
        """`other` is another type of message, such as image={"media_id": …}."""
        with self.lock:
            chat = self.chats[user]
            chat.wrote_at, chat.allowance = time.time() - ago, 5
            chat.state = NEW if chat.state == ENDED else chat.state
            self._add(3, other or {"text": {"content": text}}, ago, open_kfid=ACCOUNT, external_userid=user)
        return self.announce() if announce else None

    def staff_write(self, text, *, user="wmAnn"):
        self.chats[user].state = WITH_STAFF
        self._add(5, {"text": {"content": text}}, open_kfid=ACCOUNT, external_userid=user, servicer_userid="lin")
        self.announce()

    def staff_end(self, *, user="wmAnn"):
        self.chats[user].state = ENDED
        self.event("session_status_change", user=user, change_type=3)

    def event(self, kind, *, user="wmAnn", **details):
        self._add(4, {"event": {"event_type": kind, "open_kfid": ACCOUNT, "external_userid": user, **details}})
        self.announce()

    def member_writes(self, text="", *, member="lin", **fields):
        message = {"FromUserName": member, "MsgType": "text", "Content": text, "AgentID": AGENT_ID}
        return self.post(xml(ToUserName=CORP_ID, **message | {"MsgId": next(self.numbers)} | fields))

    def announce(self, **options):
        token = f"ENC{next(self.numbers)}"
        self.sync_tokens.add(token)
        event = xml(ToUserName=CORP_ID, MsgType="event", Event="kf_msg_or_event", Token=token, OpenKfId=ACCOUNT)
        return self.post(event, **options)

    def post(self, message, *, token=TOKEN, receive_id=CORP_ID):
        ciphertext, timestamp, nonce = encrypt(message, receive_id=receive_id), str(int(time.time())), "42"
        query = {"msg_signature": sign(ciphertext, timestamp, nonce, token), "timestamp": timestamp, "nonce": nonce}
        body = xml(ToUserName=CORP_ID, Encrypt=ciphertext).encode()
        return self.call_back("POST", f"{self.callback_url}?{urlencode(query)}", body, {"Content-Type": "text/xml"})

    def received(self, user="wmAnn"):
        return self.chats[user].received

    def _add(self, origin, content, ago=0, **fields):
        common = {"msgid": f"m{next(self.numbers)}", "send_time": int(time.time() - ago), "origin": origin}
        self.entries.append(common | {"msgtype": next(iter(content))} | content | fields)

    # The server API.

    def respond(self, call):
        route = call.path.removeprefix("/cgi-bin/").replace("/", "_")
        if route != "gettoken" and (code := self.access_tokens.get(call.query.get("access_token"), 40014)):
            return errcode(code)
        if route != "gettoken" and not self.trusts_caller:
            return errcode(60020, f"not allow to access from your ip, from ip: 203.0.113.9, hint: {call.query}")
        arguments = {name: value for name, value in call.query.items() if name != "access_token"}
        answer = getattr(self, f"api_{route}")(**arguments, **call.body)
        if isinstance(answer, int):
            return errcode(answer)
        return answer if isinstance(answer, Raw) else Raw({"errcode": 0, "errmsg": "ok", **answer})

    def api_gettoken(self, corpid, corpsecret):
        if corpid != CORP_ID:
            return 40013
        if corpsecret != self.secret:
            return 40001
        token = f"access-{os.urandom(250).hex()}"
        self.access_tokens[token] = 0
        return {"access_token": token, "expires_in": 7200}

    def api_kf_sync_msg(self, open_kfid, cursor="c0", token=None, limit=1000):
        if open_kfid != ACCOUNT:
            return 95000
        if token is not None and token not in self.sync_tokens:
            return 95007
        start = int(cursor[1:])
        page = self.entries[start : start + min(self.page_sizes.pop(0) if self.page_sizes else 1000, limit)]
        end = start + len(page)
        return {"next_cursor": f"c{end}", "has_more": int(end < len(self.entries)), "msg_list": page}

    def api_kf_send_msg(self, touser, open_kfid, msgid, msgtype, text):
        chat = self.chats[touser]
        refusals = {
            95000: open_kfid != ACCOUNT,
            40058: not re.fullmatch(r"[0-9a-zA-Z_-]{1,32}", msgid) or len(text["content"].encode()) > 2048,
            REPEATED_MSGID: msgid in self.msgids,
            95013: chat.state == ENDED,
            95018: chat.state in (QUEUED, WITH_STAFF),
            95002: time.time() - chat.wrote_at > 48 * 3600,
            95001: not chat.allowance,
        }
        if code := next((code for code, applies in refusals.items() if applies), 0):
            return code
        chat.allowance -= 1
        chat.received.append(text["content"])
        self.msgids.append(msgid)
        return {"msgid": msgid}

    def api_kf_service_state_get(self, open_kfid, external_userid):
        return {"service_state": self.chats[external_userid].state}

    def api_kf_service_state_trans(self, open_kfid, external_userid, service_state, servicer_userid=""):
        chat = self.chats[external_userid]
        if service_state not in NEXT_STATES[chat.state]:
            return 95016
        if service_state == WITH_STAFF and servicer_userid not in MEMBERS:
            return 95014
        chat.state = service_state
        return {}

    def api_kf_account_list(self, offset, limit):
        return {"account_list": [{"open_kfid": ACCOUNT, "name": "橡木家具客服", "manage_privilege": True}]}

    def api_agent_get(self, agentid):
        return {"name": "IT 服务台"} if agentid == str(AGENT_ID) else 301002

    def api_media_get(self, media_id):
        if media_id not in self.media:
            return 40007
        content_type, content = self.media[media_id]
        return Raw(content, headers={"Content-Type": content_type, "Content-Disposition": "attachment"})

    def api_message_send(self, touser, agentid, msgtype, text, enable_duplicate_check=0, duplicate_check_interval=0):
        members = set(touser.split("|"))
        if not members & MEMBERS:
            return 81013
        if not (enable_duplicate_check and (touser, text["content"]) in self.alerts_seen):
            self.alerts_seen.add((touser, text["content"]))
            for member in members & MEMBERS:
                self.to_members[member].append(text["content"].encode()[:2048].decode(errors="ignore"))
        return {"msgid": f"a{next(self.numbers)}", "invaliduser": "|".join(sorted(members - MEMBERS))}
