"""Bad input gets a 4xx that names the field, and stores nothing."""

import json

import httpx
import pytest
from django.db import OperationalError, connection

from replyqa.conversations.models import Message
from tests.support.factories import api_client, make_agent, make_key

TURN = {"conversation": "c-1", "message": "你好"}


def nested(levels):
    return json.loads("[" * levels + "]" * levels)


BAD_FIELDS = {
    "no conversation": ({"conversation": None}, "conversation"),
    "spaces in an id": ({"conversation": "a b"}, "conversation"),
    "long id": ({"contact": "x" * 129}, "contact"),
    "blank message": ({"message": " \n"}, "message"),
    "long message": ({"message": "字" * 8001}, "message"),
    "message as a number": ({"message": 5}, "message"),
    "message as a list": ({"message": ["hi"]}, "message"),
    "NUL": ({"message": "a\x00b"}, "message"),
    "half a surrogate pair": ({"draft": "\ud83d"}, "draft"),
    "NUL in evidence": ({"evidence": [{"kind": "tool", "content": {"a": ["\x00"]}}]}, "evidence[0].content.a[0]"),
    "NUL in a key": ({"evidence": [{"kind": "tool", "content": {"\x00": 1}}]}, "evidence[0].content"),
    "NaN": ({"confidence": float("nan")}, "confidence"),
    "confidence over 1": ({"confidence": 1.5}, "confidence"),
    "confidence too large for a float": ({"confidence": 10**400}, "confidence"),
    "evidence as text": ({"evidence": "trust me"}, "evidence"),
    "unknown kind": ({"evidence": [{"kind": "rumour"}]}, "evidence[0].kind"),
    "too much evidence": ({"evidence": [{"kind": "tool"}] * 201}, "evidence"),
    "too deep": ({"evidence": [{"kind": "tool", "content": nested(30)}]}, "evidence"),
    "unknown role": ({"history": [{"role": "user", "content": "a"}, {"role": "x", "content": "b"}]}, "history[1].role"),
    "flag as words": ({"wait": "perhaps"}, "wait"),
    "unknown stage": ({"stage": "dreaming"}, "stage"),
    "another agent": ({"agent": "default"}, "agent"),
}


@pytest.fixture
def bot(db):
    return api_client(make_agent(preset="shop"))


def post(client, body, path="/api/v1/turns/", content_type="application/json"):
    return client.generic("POST", path, body if isinstance(body, bytes) else json.dumps(body), content_type)


@pytest.mark.parametrize(("changes", "field"), BAD_FIELDS.values(), ids=BAD_FIELDS)
def test_a_bad_field_is_named(bot, changes, field):
    response = post(bot, TURN | changes)
    assert (response.status_code, response.json()["error"]["field"]) == (400, field)
    assert not Message.objects.exists()


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", "你好".encode("gb18030"), b"[" * 100_000, b'{"confidence": ' + b"9" * 5000 + b"}"],
    ids=["empty", "cut off", "list", "null", "not UTF-8", "bottomless", "endless number"],
)
@pytest.mark.parametrize("path", ["/api/v1/turns/", "/api/v1/checks/", "/v1/chat/completions"])
def test_a_bad_body_is_a_400(bot, path, body):
    response = post(bot, body, path)
    assert response.status_code == 400
    assert response.json()["error"].keys() >= {"code", "message", "field"}


def test_input_at_the_limits_is_taken(bot):
    body = TURN | {"message": "字" * 8000, "evidence": [{"kind": "tool", "content": nested(29)}] * 200}
    assert post(bot, body).status_code == 200


def test_a_byte_order_mark_and_curls_default_content_type_do_no_harm(bot):
    body = json.dumps(TURN, ensure_ascii=False).encode("utf-8-sig")
    assert post(bot, body, content_type="application/x-www-form-urlencoded").status_code == 200
    assert Message.objects.get().text == "你好"


@pytest.mark.parametrize(
    "query",
    [
        "cursor=junk",
        "cursor=cD1hYmM=",
        "safety_level=fine",
        "high_risk=maybe",
        "created_after=soon",
        "conversation=%00",
    ],
)
def test_a_bad_filter_is_named(db, query):
    response = api_client(make_agent(), "analyst").get(f"/api/v1/messages/?{query}")
    assert (response.status_code, response.json()["error"]["field"]) == (400, query.partition("=")[0])


def test_a_missing_slash_is_explained_and_not_redirected(bot):
    response = post(bot, TURN, "/api/v1/turns")
    assert response.status_code == 404
    assert "slash" in response.json()["error"]["message"]


def test_an_unknown_host_is_told_what_to_set(bot):
    assert "REPLYQA_PUBLIC_URL" in bot.get("/api/v1/outbox/", HTTP_HOST="qa.example").json()["error"]["message"]


def test_the_size_limit_holds_with_and_without_a_stated_length(served):
    def send(content):
        return httpx.post(f"{served}/api/v1/turns/", content=content, headers=headers, timeout=60)

    headers = {"Authorization": f"Bearer {make_key(make_agent())}"}
    body = json.dumps(TURN).encode()
    too_large = body + b" " * 2**20
    assert send(too_large).json()["error"]["code"] == "request_too_large"
    assert send(iter([too_large])).status_code == 413
    assert send(iter([body[:9], body[9:]])).status_code == 200


def test_a_busy_database_asks_for_a_repeat(bot):
    def locked(execute, sql, *arguments):
        if sql.startswith('INSERT INTO "conversations_message"'):
            raise OperationalError("database is locked")
        return execute(sql, *arguments)

    with connection.execute_wrapper(locked):
        response = post(bot, TURN)
    assert (response.status_code, response["Retry-After"]) == (503, "2")
    assert (post(bot, TURN).status_code, Message.objects.count()) == (200, 1)
