"""Calling WeCom's server API as one self-built application."""

import json
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.conf import settings

from replyqa import net
from replyqa.channels.http import exchange, json_object, successful
from replyqa.channels.wecom.errors import BAD_CREDENTIALS, NO_RECIPIENT, STALE_ACCESS_TOKEN, WeComError
from replyqa.core.limits import UPLOAD_BYTES
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Connection

TEXT_BYTES = 2048
RENEW_EARLY_SECONDS = 120
BAD_SECRET_PAUSE_SECONDS = 300
LONGEST_DUPLICATE_CHECK_SECONDS = 4 * 3600


@dataclass(repr=False)
class _Grant:
    """What `gettoken` last answered. It lives in memory only, so no token is ever at rest."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    token: str = ""
    refusal: int = 0
    until: float = 0


@cache
def _grant(base_url: str, corp_id: str, secret: str) -> _Grant:
    return _Grant()


class WeCom:
    def __init__(self, connection: Connection) -> None:
        self._settings = connection.settings
        self._credentials = {"corpid": connection.settings["corp_id"], "corpsecret": connection.secrets()["secret"]}
        self._base_url = settings.REPLYQA_WECOM_API_URL.rstrip("/")
        self._grant = _grant(self._base_url, *self._credentials.values())

    def post(self, route: str, **body: Any) -> dict[str, Any]:
        # Unescaped, because WeCom shows some \u escapes to the reader as they are.
        content, headers = json.dumps(body, ensure_ascii=False), {"Content-Type": "application/json"}
        return _checked(self._authorised("POST", route, {}, content=content, headers=headers))

    def get(self, route: str, **params: Any) -> dict[str, Any]:
        return _checked(self._authorised("GET", route, params))

    def download(self, media_id: str) -> net.Response:
        response = self._authorised("GET", "media/get", {"media_id": media_id}, max_bytes=UPLOAD_BYTES, timeout=60)
        if _errcode(response):
            _checked(response)
        return response

    def message_send(self, members: Sequence[str], text: str, *, drop_repeats: bool = False) -> str:
        """An application message. `drop_repeats` goes by the text, so it would swallow one that is meant twice."""
        check = {"enable_duplicate_check": 1, "duplicate_check_interval": LONGEST_DUPLICATE_CHECK_SECONDS}
        answer = self.post(
            "message/send",
            touser="|".join(members),
            agentid=self._settings["agent_id"],
            msgtype="text",
            text={"content": text},
            **check if drop_repeats else {},
        )
        if invalid := answer.get("invaliduser"):
            raise SendError(NO_RECIPIENT, str(invalid), permanent=True)
        return str(answer.get("msgid", ""))[:100]

    def refusal_forget(self) -> None:
        if self._grant.refusal:
            self._grant.until = 0

    def _authorised(self, method: str, route: str, params: dict[str, Any], **options: Any) -> net.Response:
        token = self._token()
        response = self._request(method, route, params | {"access_token": token}, **options)
        if _errcode(response) in STALE_ACCESS_TOKEN:
            return self._request(method, route, params | {"access_token": self._token(stale=token)}, **options)
        return response

    def _token(self, stale: str | None = None) -> str:
        grant = self._grant
        with grant.lock:
            if grant.token == stale or time.monotonic() >= grant.until:
                self._renew(grant)
            if grant.refusal:
                raise WeComError(grant.refusal)
            return grant.token

    def _renew(self, grant: _Grant) -> None:
        try:
            answer = _checked(self._request("GET", "gettoken", self._credentials))
        except SendError as error:
            error.may_have_arrived = False  # The message that the token was for has not left.
            if not (isinstance(error, WeComError) and error.code in BAD_CREDENTIALS):
                raise
            grant.token, grant.refusal, grant.until = "", error.code, time.monotonic() + BAD_SECRET_PAUSE_SECONDS
        else:
            grant.token, grant.refusal = answer["access_token"], 0
            grant.until = time.monotonic() + answer["expires_in"] - RENEW_EARLY_SECONDS

    def _request(self, method: str, route: str, params: dict[str, Any], **options: Any) -> net.Response:
        # The address comes from the environment, and may be the operator's own proxy with the trusted IP.
        return successful(exchange(method, f"{self._base_url}/{route}", params=params, allow_private=True, **options))


def _errcode(response: net.Response) -> Any:
    """None for a file, even one that happens to be JSON."""
    if "Content-Disposition" in response.headers or not response.content.startswith(b"{"):
        return None
    return json_object(response).get("errcode")


def _checked(response: net.Response) -> dict[str, Any]:
    answer = json_object(response)
    if answer.get("errcode") != 0:
        raise WeComError(answer.get("errcode", 0), str(answer.get("errmsg")))
    return answer
