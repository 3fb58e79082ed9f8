"""What analysts are shown of customers' words: everything but the identifiers.

Each page is masked as it leaves, so that none can forget to. But half a phone number can't be told for one, so text
that is shortened or cut into pieces goes through `customer_text` first, as does text for a file.
"""

import html
import json
import re
from collections.abc import Callable
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from replyqa.admin.access import DECIDERS, Role, has_role
from safety import deidentify

View = Callable[[HttpRequest], HttpResponse]

TAG = re.compile(r"""(<(?:"[^"]*"|'[^']*'|[^'">])*+>)""")
SHOWN_ATTRIBUTE = re.compile(r'(\s(?:title|aria-label)=")([^"]*)')
SHORTEST_IDENTIFIER = 6

_masking = ContextVar("masking", default=False)


def is_masked() -> bool:
    return _masking.get()


def customer_text(text: str, *, limit: int | None = None) -> str:
    """`text` as this user is shown it. Unless it is shortened, offsets into it still hold."""
    shown = deidentify.blot(text) if is_masked() else text
    return shown if limit is None else Truncator(" ".join(shown.split())).chars(limit)


def masking_for_analysts(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        in_admin = request.path.startswith("/admin/")
        if not (in_admin and has_role(request, [Role.ANALYST]) and not has_role(request, DECIDERS)):
            return get_response(request)
        token = _masking.set(True)
        try:
            response = get_response(request)
        finally:
            _masking.reset(token)
        if not response.streaming and (mask := _BY_TYPE.get(response.get("Content-Type", "").partition(";")[0])):
            response.content = mask(response.text)
        return response

    return middleware


def _page(page: str) -> str:
    pieces = TAG.split(page)
    pieces[::2] = map(_escaped, pieces[::2])
    pieces[1::2] = (SHOWN_ATTRIBUTE.sub(lambda found: found[1] + _escaped(found[2]), tag) for tag in pieces[1::2])
    return "".join(pieces)


def _escaped(piece: str) -> str:
    if len(piece.strip()) < SHORTEST_IDENTIFIER:
        return piece
    text = html.unescape(piece)
    return piece if (blotted := deidentify.blot(text)) == text else html.escape(blotted)


def _json(document: str) -> str:
    return json.dumps(deidentify.masked(json.loads(document), deidentify.blot), ensure_ascii=False)


def _json_lines(lines: str) -> str:
    return "".join(f"{_json(line)}\n" for line in lines.split("\n") if line)


_BY_TYPE = {"text/html": _page, "application/json": _json, "application/jsonl": _json_lines}
