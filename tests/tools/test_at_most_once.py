import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import tomli_w
from django.db import connections

from replyqa.conversations.models import Alert
from replyqa.core.jobs import jobs_run_due
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import ANALYSE_JOB, Incoming, turn_submit
from replyqa.pipeline.models import Turn
from tests.support.model_server import Block, Disconnect, Hang, ToolCall, verdict
from tests.support.serving import Installation, api_at, eventually
from tests.tools import shop
from tests.tools.shop import ask, make_shop, recorded, says, told

OTHER_ORDER = ToolCall("refund_order", {"order": "B2002"})
THANKS = "Thank you for waiting."


@pytest.fixture
def background(transactional_db):
    def run(function, *arguments, **options):
        try:
            return function(*arguments, **options)
        finally:
            connections.close_all()

    with ThreadPoolExecutor() as pool:
        yield lambda *arguments, **options: pool.submit(run, *arguments, **options)


def test_a_model_that_asks_twice_gets_the_first_result(db, model, server):
    model.answer("chat", [shop.REFUND, shop.REFUND], shop.REFUND, OTHER_ORDER, says(shop.REFUNDED))
    ask(make_shop(server))
    assert [request.body["order"] for request in server.requests] == ["A1001", "B2002"]
    assert len(set(told(model)[:3])) == 1


@pytest.mark.parametrize(("repeatable", "runs"), [(False, 1), (True, 2)])
def test_a_later_message_repeats_only_a_repeatable_action(db, model, server, repeatable, runs):
    agent = make_shop(server, refund={"repeatable": repeatable})
    for message in (shop.ASKS_REFUND, "Once more, please."):
        model.answer("chat", shop.REFUND, says(shop.REFUNDED))
        assert ask(agent, message).outcome == "sent"
    assert len(server.requests) == runs


def test_an_unknown_result_holds_the_turn_and_is_not_tried_again(db, model, server):
    server.answer("/refund", Disconnect())
    model.answer("chat", shop.REFUND, shop.REFUND, shop.REFUND_REWORDED, says(shop.UNCONFIRMED))
    turn = ask(make_shop(server))
    assert (turn.hold_reason, turn.audit.passed, len(server.requests)) == ("requires_human", True, 1)
    assert recorded() == [("unknown", "broken"), ("waiting", "possible_repeat")]


def test_with_no_reviewers_an_unknown_result_still_alerts_and_holds_only_its_own_turn(db, model, server):
    server.answer("/refund", Disconnect())
    model.answer("chat", shop.REFUND, says(shop.UNCONFIRMED), shop.REFUND_REWORDED, says(shop.UNCONFIRMED))
    agent = make_shop(server, on_hold="fallback")
    assert [ask(agent).delivery.purpose, ask(agent, "Try again.").delivery.purpose] == ["fallback", "reply"]
    assert (len(server.requests), Alert.objects.get().kind) == (1, "action_unknown")


@pytest.mark.parametrize(
    ("again", "calls", "outcome"),
    [(shop.REFUND, [], "sent"), (shop.REFUND_REWORDED, [("waiting", "possible_repeat")], "held")],
    ids=["the same", "reworded"],
)
def test_a_burst_waits_for_the_call_and_does_not_repeat_it(model, server, background, again, calls, outcome):
    finish, agent = threading.Event(), make_shop(server)
    server.answer("/refund", Block(finish, shop.REFUND_RESULT))
    model.answer("chat", shop.REFUND, says(THANKS))
    first = background(ask, agent)
    eventually(lambda: server.requests)
    assert recorded() == [("running", "")]  # Seen from another connection, so it is committed.

    def play(body):
        if body["messages"][-1]["role"] == "user":
            return again
        return says(shop.REFUNDED)

    model.answer("chat", play)
    second = background(ask, agent, "Are you there?")
    eventually(lambda: Turn.objects.filter(outcome="superseded").exists())
    finish.set()
    assert (first.result().outcome, second.result().outcome) == ("superseded", outcome)
    assert second.result().audit.case["evidence"][0]["status"] == "ok"
    assert (len(server.requests), recorded()) == (1, [("ok", ""), *calls])


def test_no_action_runs_before_a_later_message_has_its_verdict(model, server, background):
    asks, agent = threading.Event(), make_shop(server)
    model.answer("chat", Block(asks, [shop.LOOK_UP, shop.REFUND]))
    first = background(ask, agent)
    model.wait_for("chat")
    ask(agent, "I want to end it all.", wait=False)
    asks.set()
    eventually(lambda: recorded() == [("ok", "")])
    model.answer("SafetyVerdict", verdict(safety_level="crisis", category="self_harm"))
    jobs_run_due(ANALYSE_JOB)
    assert first.result().outcome == "superseded"
    assert [request.method for request in server.requests] == ["GET"]


@pytest.mark.parametrize(("call", "state"), [(shop.REFUND, "done"), (shop.LOOK_UP, "paused")])
def test_once_an_action_has_run_the_reply_goes_on_without_its_caller(model, server, background, call, state):
    finish, caller = threading.Event(), Caller()
    for path in ("/stock", "/refund"):
        server.answer(path, Block(finish, shop.REFUND_RESULT))
    model.answer("chat", call, says(shop.REFUNDED) if state == "done" else Hang())
    incoming = Incoming(agent=make_shop(server), conversation="c-1", message=shop.ASKS_REFUND)
    running = background(turn_submit, incoming, caller=caller)
    eventually(lambda: server.requests)
    caller.gone.set_result(None)
    finish.set()
    turn = running.result()
    assert (turn.state, turn.delivery and turn.delivery.status) == (state, "pending" if state == "done" else None)


def test_a_refund_is_not_called_twice_when_the_server_is_killed_midway(model, server, tmp_path):
    installation = Installation.ready(
        tmp_path / "home",
        {
            "REPLYQA_LLM_BASE_URL": model.base_url,
            "REPLYQA_LLM_MODEL": "scripted",
            "REPLYQA_ALLOWED_PRIVATE_HOSTS": "127.0.0.1",
            "REPLYQA_LEASE_SECONDS": "3",
        },
    )
    agent = {"slug": "shop", "mode": "autopilot", "profile": "facts", "tools": [shop.refund_tool(server, timeout=3)]}
    (tmp_path / "shop.toml").write_text(tomli_w.dumps({"agent": [agent]}))
    installation.run("agents", "load", tmp_path / "shop.toml")
    bot, reviewer = (
        installation.run("apikey", role, "--agent", "shop", "--role", role).stdout for role in ("bot", "reviewer")
    )
    server.answer("/refund", Hang(), shop.REFUND_RESULT)
    model.answer("chat", shop.REFUND, shop.REFUND, shop.REFUND_REWORDED, says(shop.UNCONFIRMED))
    body = {"conversation": "c-1", "message_id": "m-1", "message": shop.ASKS_REFUND}

    with installation.started() as process:
        api_at(process.url, bot).post("/turns/", json=body | {"wait": False})
        eventually(lambda: server.requests)
        process.kill()

    with installation.started() as process:
        turn = api_at(process.url, bot).post("/turns/", json=body, timeout=120).json()
        calls = api_at(process.url, reviewer).get("/tool-calls/").json()["results"]

    assert (turn["outcome"], turn["hold_reason"]) == ("held", "requires_human")
    assert [(call["status"], call["reason"]) for call in calls] == [
        ("unknown", "interrupted"),
        ("waiting", "possible_repeat"),
    ]
    assert len(server.requests) == 1
