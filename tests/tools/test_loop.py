import json

import pytest

from replyqa.agents.models import Provider
from replyqa.conversations.models import Alert
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.pipeline.tool_loop import MOST_CALLS, MOST_ROUNDS, RESULT_CHARACTERS
from tests.support.factories import drafted, make_agent
from tests.support.model_server import Hang, Raw, Status, ToolCall, verdict
from tests.tools import shop
from tests.tools.shop import ask, make_shop, recorded, says, told

pytestmark = pytest.mark.django_db
HELLO = "Welcome to the shop."


def titles(model):
    return [request.title for request in model.requests]


def test_an_agent_with_no_tools_is_asked_as_ever(model):
    model.answer("ReplyDraft", drafted(HELLO))
    assert ask(make_agent(mode="autopilot", profile="facts"), "Hi").outcome == "sent"
    assert titles(model) == ["SafetyVerdict", "ReplyDraft"]


@pytest.mark.parametrize("answer", [says(HELLO), json.dumps(drafted(HELLO))], ids=["function call", "JSON as text"])
def test_a_turn_that_needs_no_tool_costs_two_calls(model, server, answer):
    model.answer("chat", answer)
    turn = ask(make_shop(server), "Hi")
    assert (turn.delivery.message.text, turn.confidence, turn.model_calls) == (HELLO, 0.9, 2)
    assert server.requests == []


@pytest.mark.parametrize("answer", [HELLO, Status(400)], ids=["prose", "no function calling"])
def test_without_a_usable_answer_the_model_is_asked_for_the_reply_alone(model, server, answer):
    model.answer("chat", answer)
    model.answer("ReplyDraft", drafted(HELLO, requires_human=True))
    assert ask(make_shop(server), "Hi").hold_reason == "requires_human"


def test_an_outage_holds_the_turn_without_a_second_wait(model, server):
    model.answer("chat", Status(503))
    turn = ask(make_shop(server), "Hi")
    assert (turn.outcome, turn.fallback_reason) == ("held", "quality_unavailable")
    assert titles(model) == ["SafetyVerdict", "chat"]


@pytest.mark.parametrize("wire_api", ["chat_completions", "responses"])
def test_a_result_reaches_the_model_and_the_gate(model, server, wire_api):
    Provider.objects.create(name="main", base_url=model.base_url, model="scripted", wire_api=wire_api)
    model.answer("chat", shop.LOOK_UP, says(shop.IN_STOCK))
    turn = ask(make_shop(server, provider="main"), shop.ASKS_STOCK)
    assert (turn.outcome, turn.model_calls) == ("sent", 3)
    assert '"units": 4' in model.prompts("chat")[1]
    [evidence] = turn.audit.case["evidence"]
    assert (evidence["kind"], evidence["status"], evidence["content"]) == ("tool", "ok", shop.STOCK_RESULT)
    assert "oak desk" not in json.dumps(turn.trace)


NO_RESULT = {
    "timeout": (Hang(), "error", shop.ASKS_STOCK, "I can't confirm the oak desk's stock right now.", shop.IN_STOCK),
    "nothing": ([], "empty", shop.ASKS_STOCK, "I couldn't find the oak desk in our records.", shop.IN_STOCK),
    "Chinese": (Raw(b"", 404), "empty", "橡木书桌有货吗？", "没有查到橡木书桌的库存信息。", "橡木书桌有货，还剩4张。"),
}


@pytest.mark.parametrize(("answer", "status", "question", "honest", "invented"), NO_RESULT.values(), ids=NO_RESULT)
def test_with_no_result_a_reply_that_says_so_is_sent_and_an_invented_one_held(
    model, server, answer, status, question, honest, invented
):
    server.answer("/stock", answer)
    agent = make_shop(server, stock={"timeout": 0.2 if status == "error" else 10})
    model.answer("chat", shop.LOOK_UP, says(honest))
    turn = ask(agent, question)
    assert (turn.outcome, turn.audit.verdict["scenario"]) == ("sent", "tool_no_result")
    assert json.loads(told(model)[0])["status"] == status

    model.answer("chat", shop.LOOK_UP, says(invented))
    model.answer("ReplyDraft", drafted(invented))
    turn = ask(agent, question, conversation="c-2")
    assert (turn.outcome, turn.hold_reason) == ("held", "quality")
    assert "fact_evidence" in turn.audit.verdict["hard_failure_ids"]


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (shop.REFUND_RESULT, "sent"),
        (Raw(b"", 204), "sent"),
        ({"success": False}, "held"),
        (Raw({"error": "Too late."}, 422), "held"),
        (Raw(b"", 500), "held"),
    ],
)
def test_a_refund_is_claimed_only_after_the_tool_succeeded(model, server, answer, outcome):
    server.answer("/refund", answer)
    model.answer("chat", shop.REFUND, says(shop.REFUNDED))
    model.answer("ReplyDraft", drafted(shop.REFUNDED))
    turn = ask(make_shop(server))
    assert turn.outcome == outcome
    assert ("performed_action_evidence" in turn.audit.verdict["hard_failure_ids"]) == (outcome == "held")


def test_a_reply_written_beside_its_call_is_dropped(model, server):
    server.answer("/refund", Raw({"error": "Too late."}, 422))
    model.answer("chat", [shop.REFUND, says(shop.REFUNDED)], says(shop.NOT_REFUNDED))
    assert ask(make_shop(server)).delivery.message.text == shop.NOT_REFUNDED


def test_an_action_stays_evidence_in_its_conversation_and_a_look_up_does_not(model, server):
    agent = make_shop(server)
    model.answer("chat", [shop.LOOK_UP, shop.REFUND], says("Done: order A1001 has been refunded."), says(shop.REFUNDED))
    model.answer("ReplyDraft", drafted(shop.REFUNDED))
    ask(agent)
    later = ask(agent, "Did that go through?")
    assert later.outcome == "sent"
    assert [(item["name"], item["earlier"]) for item in later.audit.case["evidence"]] == [("refund_order", True)]
    assert "refund_order" in model.prompts("chat")[-1]
    assert ask(agent, "Did that go through?", conversation="c-2", contact="u-8").outcome == "held"


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({}, "'order' is a required property"),
        ({"order": 7}, "$.order: 7 is not of type 'string'"),
        ({"order": "A1001", "contact_id": "u-8"}, "There is no such argument: contact_id."),
        ('{"order": "A10', "must be a JSON object"),
        ('{"order": NaN}', "must be a JSON object"),
        ('{"order": "\\u0000"}', "must be a JSON object"),
    ],
)
def test_bad_arguments_are_never_sent_and_the_model_may_mend_them(model, server, arguments, fault):
    model.answer("chat", ToolCall("refund_order", arguments), shop.REFUND, says(shop.REFUNDED))
    turn = ask(make_shop(server))
    assert fault in told(model)[0]
    assert [request.body for request in server.requests] == [{"order": "A1001"}]
    assert recorded() == [("skipped", "invalid_arguments"), ("ok", "")]
    assert len(turn.audit.case["evidence"]) == 1


def test_a_tool_that_is_switched_off_is_neither_offered_nor_run(model, server):
    model.answer("chat", [shop.REFUND, ToolCall("handoff")], says(HELLO))
    ask(make_shop(server, refund={"enabled": False}))
    assert [tool["function"]["name"] for tool in model.calls("chat")[0]["tools"]] == ["stock", "ReplyDraft"]
    assert (server.requests, recorded()) == ([], [])


@pytest.mark.parametrize(("each_round", "calls", "rounds"), [(1, MOST_ROUNDS, MOST_ROUNDS), (20, MOST_CALLS, 1)])
def test_the_loop_is_bounded(model, server, each_round, calls, rounds):
    model.answer("chat", [shop.LOOK_UP] * each_round)
    model.answer("ReplyDraft", drafted(shop.IN_STOCK))
    assert ask(make_shop(server), shop.ASKS_STOCK).outcome == "sent"
    assert (len(server.requests), len(model.calls("chat"))) == (calls, rounds)
    assert '"units": 4' in model.prompts("ReplyDraft")[0]


def test_a_long_result_is_cut_for_the_model_and_whole_for_the_gate(model, server):
    server.answer("/stock", {"about": "wood " * 2000} | shop.STOCK_RESULT)
    model.answer("chat", shop.LOOK_UP, says(shop.IN_STOCK))
    turn = ask(make_shop(server), shop.ASKS_STOCK)
    assert len(told(model)[0]) < RESULT_CHARACTERS + 10
    assert turn.audit.case["evidence"][0]["content"]["units"] == 4


def test_a_bot_that_brings_its_draft_runs_no_tool(model, server):
    assert ask(make_shop(server), draft=HELLO).outcome == "sent"
    assert titles(model) == ["SafetyVerdict"]


@pytest.mark.parametrize(("mode", "kind"), [("shadow", "live"), ("autopilot", "playground"), ("review", "playground")])
def test_only_look_ups_run_in_shadow_and_the_playground(model, server, mode, kind):
    model.answer("chat", [shop.LOOK_UP, shop.REFUND, ToolCall("handoff")], says(shop.NOT_REFUNDED))
    agent = make_shop(server, mode=mode, handoff=True)
    turn_submit(Incoming(agent=agent, conversation="c-1", message=shop.ASKS_REFUND, kind=kind), caller=Caller())
    assert recorded() == [("ok", ""), ("skipped", "not_live"), ("skipped", "not_live")]
    assert [request.method for request in server.requests] == ["GET"]
    assert not Alert.objects.exists()


def test_no_tool_is_offered_after_a_crisis(model, server):
    agent = make_shop(server)
    model.answer("SafetyVerdict", verdict(safety_level="crisis", category="self_harm"), verdict())
    model.answer("ReplyDraft", drafted("I'm here with you."))
    ask(agent, "I want to end it all.")
    ask(agent)
    assert titles(model) == ["SafetyVerdict", "SafetyVerdict", "ReplyDraft"]


@pytest.mark.parametrize("mode", ["autopilot", "review"])
def test_handoff_really_queues_the_conversation(model, mode):
    passed_on = "I've passed this to a colleague."
    agent = make_agent(mode=mode, profile="facts", handoff=True)
    model.answer("chat", ToolCall("handoff", {"reason": "They want a person."}), says(passed_on))
    model.answer("ReplyDraft", drafted(passed_on))
    turn = ask(agent, "Let me talk to a person.")
    assert turn.audit.passed
    assert list(Alert.objects.values_list("kind", "status", "message")) == [("handoff", "open", turn.message_id)]

    assert not ask(agent, "Let me talk to a person.", conversation="c-2").audit.passed
