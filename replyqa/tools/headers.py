"""A tool's secret headers. They are sealed with the host that they were entered for, and are sent to no other.

Otherwise anyone who may edit a tool could read its secrets by pointing it at a server of their own.
"""

import json
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from replyqa.core.sealing import UnreadableSecret, seal, unseal
from replyqa.tools.models import Tool

NAME = re.compile(r"[A-Za-z0-9_-]+")
VALUE = re.compile(r"[\x20-\x7e]+")
OURS = re.compile(r"replyqa-.*|idempotency-key|host|content-length|transfer-encoding", re.IGNORECASE)
SHORTEST_MASKED = 8


def headers_seal(headers: Mapping[str, str], *, url: str) -> str:
    # No message quotes a name or a value: a secret is easily pasted in the wrong place.
    for name, value in headers.items():
        if not (NAME.fullmatch(name) and VALUE.fullmatch(value)):
            raise ValidationError(_("Write each header as Name: value, in plain ASCII."))
        if OURS.fullmatch(name):
            raise ValidationError(_("ReplyQA sets Host, Idempotency-Key, the length and ReplyQA-… headers itself."))
    return seal(json.dumps({"origin": _origin(url), "headers": dict(headers)})) if headers else ""


def headers_of(tool: Tool) -> dict[str, str] | None:
    """None when they have to be entered again: the host or the secret key has changed."""
    if not tool.sealed_headers:
        return {}
    try:
        stored = json.loads(unseal(tool.sealed_headers))
    except UnreadableSecret:
        return None
    return dict(stored["headers"]) if stored["origin"] == _origin(tool.url) else None


def secrets_masked(text: str, headers: Mapping[str, str]) -> str:
    """Servers quote a key that they refuse, and a result is shown to the model and to reviewers."""
    for value in headers.values():
        for secret in (value, value.split()[-1]):
            if len(secret) >= SHORTEST_MASKED:
                text = text.replace(secret, "…").replace(json.dumps(secret)[1:-1], "…")
    return text


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()
