"""One request to a tool's server, and what its answer shows to have happened."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from audit import gate
from replyqa import net
from replyqa.tools.headers import headers_of, secrets_masked
from replyqa.tools.models import Tool, ToolCall
from replyqa.tools.validators import PLACEHOLDER, fits_an_address, storable_json

Status, Reason = ToolCall.Status, ToolCall.Reason
RESULT_BYTES = 100_000


@dataclass(frozen=True)
class Result:
    status: str
    reason: str = ""
    content: Any = None
    http_status: int | None = None


def call_send(call: ToolCall, tool: Tool) -> Result:
    """Never retried. Where an action may have been carried out and nothing says so, its status is unknown."""
    secrets = headers_of(tool)
    if secrets is None:
        return Result(Status.ERROR, Reason.SECRET_HEADERS)
    ids = {"contact_id": call.contact.external_id, "conversation_id": call.conversation.external_id}
    values, placed = call.arguments | ids, PLACEHOLDER.findall(tool.url)
    if not all(fits_an_address(values[name]) for name in placed):
        return Result(Status.ERROR, Reason.INVALID)
    rest = {name: value for name, value in call.arguments.items() if name not in placed}
    in_query = tool.method in (Tool.Method.GET, Tool.Method.DELETE)
    headers = {
        "ReplyQA-Agent": call.agent.slug,
        "ReplyQA-Contact": quote(ids["contact_id"], safe=":@"),
        "ReplyQA-Conversation": quote(ids["conversation_id"], safe=":@"),
        "Idempotency-Key": str(call.uid),
    }
    try:
        response = net.request(
            tool.method,
            PLACEHOLDER.sub(lambda found: quote(_spelt(values[found[1]]), safe=""), tool.url),
            headers=secrets | headers,
            params=_query(rest) if in_query else None,
            json=None if in_query else rest,
            timeout=tool.timeout,
            max_bytes=RESULT_BYTES,
        )
    except net.NetError as error:
        return Result(Status.UNKNOWN if call.action and error.may_have_arrived else Status.ERROR, error.kind)
    return _read(response, secrets, action=call.action)


def _read(response: net.Response, secrets: Mapping[str, str], *, action: str) -> Result:
    code = response.status_code
    in_doubt = Status.UNKNOWN if action else Status.ERROR
    content = _content(response.text, secrets)
    if response.is_success:
        if isinstance(content, str) and content.lower().startswith(("<!doctype html", "<html")):
            return Result(in_doubt, Reason.WEB_PAGE, None, code)
        # Many servers report a failure in the body of a 200.
        read = {"kind": "action", "action": action} if action else {"kind": "tool"}
        return Result(gate.evidence_status(read | {"content": content}), "", content, code)
    if not response.is_client_error:
        # A redirect or a server's error can come after the work is done. Its body is for no customer.
        return Result(in_doubt, Reason.HTTP_STATUS, None, code)
    is_page = "html" in response.headers.get("Content-Type", "")
    # A 404 that is a web page more likely means a wrong address than a missing record.
    status = Status.EMPTY if code == 404 and not action and not is_page else Status.ERROR
    return Result(status, Reason.HTTP_STATUS, None if is_page or code in (401, 403) else content, code)


def _content(text: str, secrets: Mapping[str, str]) -> Any:
    text = text.removeprefix("\ufeff").strip()
    try:
        # Written out again first, so that no other way of escaping hides a secret.
        content = storable_json(secrets_masked(json.dumps(storable_json(text), ensure_ascii=False), secrets))
        gate.check_evidence([{"kind": "tool", "content": content}])
    except ValueError:
        return secrets_masked(text, secrets).replace("\x00", "") or None
    return content


def _query(arguments: Mapping[str, Any]) -> dict[str, list[str]]:
    return {
        name: [_spelt(item) for item in (value if isinstance(value, list) else [value])]
        for name, value in arguments.items()
        if value is not None
    }


def _spelt(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
