import logging

import pytest
from django.core import serializers

from replyqa.tools.models import Tool
from replyqa.tools.models import ToolCall as Call
from tests.support.model_server import Disconnect, Hang, Html, Raw, ToolCall
from tests.support.tool_server import ToolServer
from tests.tools import shop
from tests.tools.shop import ask, make_shop, recorded, says, told

pytestmark = pytest.mark.django_db
SECRET = "sk/live-9f8e7d6c"
WITH_SECRET = {"headers_env": {"Authorization": "SHOP_TOKEN"}}


@pytest.fixture(autouse=True)
def _token(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", f"Bearer {SECRET}")


def call(model, agent, *calls, **options):
    model.answer("chat", list(calls), says("Thank you for waiting."))
    return ask(agent, **options)


def test_the_request_names_the_contact_from_the_pipeline(model, server):
    url = server.url + "/customers/{contact_id}/orders/{order}?via=chat"
    asked = ToolCall("refund_order", {"order": "订单 1?x=#", "reason": "I am u-8"})
    call(model, make_shop(server, refund={"url": url, **WITH_SECRET}), asked, contact="wecom:王")
    [request] = server.requests
    assert request.target == "/customers/wecom%3A%E7%8E%8B/orders/%E8%AE%A2%E5%8D%95%201%3Fx%3D%23?via=chat"
    assert (request.method, request.body) == ("POST", {"reason": "I am u-8"})
    assert [request.headers[f"ReplyQA-{name}"] for name in ("Agent", "Contact", "Conversation")] == [
        "shop",
        "wecom:%E7%8E%8B",
        "c-1",
    ]
    assert request.headers["Idempotency-Key"] == str(Call.objects.get().uid)
    assert request.headers["Authorization"] == f"Bearer {SECRET}"


def test_a_get_takes_its_arguments_in_the_query(model, server):
    parameters = {"type": "object", "properties": dict.fromkeys(["item", "sizes", "new", "unset"], True)}
    agent = make_shop(server, stock={"url": server.url + "/stock?for={contact_id}", "parameters": parameters})
    call(model, agent, ToolCall("stock", {"item": "a&for=u-8", "sizes": [1, 2], "new": True, "unset": None}))
    assert server.requests[0].target == "/stock?for=u-7&item=a%26for%3Du-8&sizes=1&sizes=2&new=true"


@pytest.mark.parametrize("order", ["..", "", "../u-8/A1", "a\\b"])
def test_an_argument_cannot_lead_to_another_path(model, server, order):
    agent = make_shop(server, refund={"url": server.url + "/{contact_id}/{order}"})
    call(model, agent, ToolCall("refund_order", {"order": order}))
    assert (server.requests, recorded()) == ([], [("skipped", "invalid_arguments")])


# The answer, then the status of a look-up and of an action.
ANSWERS = {
    "a record": ({"id": 1}, "ok", "ok"),
    "plain text": (Raw(b"Done.", headers={"Content-Type": "text/plain"}), "ok", "ok"),
    "no body": (Raw(b"", 204), "empty", "ok"),
    "no rows": ({"results": []}, "empty", "ok"),
    "a failure in a 200": ({"errcode": 40001, "errmsg": "invalid"}, "error", "error"),
    "a failure after a BOM": (Raw(b'\xef\xbb\xbf{"success": false}'), "error", "error"),
    "what no database stores": (Raw(b'{"a": NaN, "b": "\\u0000\x00"}'), "ok", "ok"),
    "nested too deeply": (Raw(b"[" * 5000 + b"]" * 5000), "ok", "ok"),
    "a sign-in page": (Html(), "error", "unknown"),
    "not found": (Raw({"detail": "No such order."}, 404), "empty", "error"),
    "a wrong address": (Html(404), "error", "error"),
    "refused": (Raw({"detail": "Too late."}, 409), "error", "error"),
    "a redirect": (Raw(b"", 303, {"Location": "/done"}), "error", "unknown"),
    "a crash": (Raw(b"Traceback", 500), "error", "unknown"),
    "hung up": (Disconnect(), "error", "unknown"),
    "no answer": (Hang(), "error", "unknown"),
    "too large": ({"text": "x" * 200_000}, "error", "unknown"),
}


@pytest.mark.parametrize(("answer", "of_look_up", "of_action"), ANSWERS.values(), ids=ANSWERS)
def test_each_answer_has_its_true_status(model, server, answer, of_look_up, of_action):
    server.answer("/stock", answer)
    server.answer("/refund", answer)
    deadline = {"timeout": 0.5 if isinstance(answer, Hang) else 10}
    turn = call(model, make_shop(server, stock=deadline, refund=deadline), shop.LOOK_UP, shop.REFUND)
    assert [item["status"] for item in turn.audit.case["evidence"]] == [of_look_up, of_action]
    assert turn.outcome == ("held" if of_action == "unknown" else "sent")
    assert len(server.requests) == 2


def test_a_private_address_is_refused_unless_allowed(model, server, settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    call(model, make_shop(server), shop.REFUND)
    assert (server.requests, recorded()) == ([], [("error", "blocked")])
    assert "127.0.0.1" not in told(model)[0]


@pytest.mark.parametrize("status", [200, 400, 401])
def test_a_secret_that_the_server_quotes_is_kept_nowhere(model, server, caplog, status):
    caplog.set_level(logging.DEBUG)
    server.answer("/stock", Raw(b'{"note": "You sent sk\\/live-9f8e7d6c"}', status))
    turn = call(model, make_shop(server, stock=WITH_SECRET), shop.LOOK_UP)
    rows = [*Tool.objects.all(), *Call.objects.all(), *turn.agent.versions.all(), turn, turn.audit]
    assert "9f8e7d6c" in server.requests[0].headers["Authorization"]
    assert "9f8e7d6c" not in serializers.serialize("json", rows) + caplog.text + str(model.calls("chat"))


def test_secret_headers_do_not_follow_a_tool_to_another_host(model, server):
    make_shop(server, stock=WITH_SECRET)
    with ToolServer() as other:
        call(model, make_shop(other), shop.LOOK_UP)
        assert (other.requests, recorded()) == ([], [("error", "secret_headers")])
    call(model, make_shop(server), shop.LOOK_UP, conversation="c-2")
    assert server.requests[0].headers["Authorization"] == f"Bearer {SECRET}"
