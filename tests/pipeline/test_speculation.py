import threading

import pytest

from replyqa.conversations.models import Message
from replyqa.core.jobs import jobs_run_due
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import ANALYSE_JOB, Incoming, turn_submit
from replyqa.pipeline.models import Turn
from replyqa.tools.models import ToolCall as Call
from tests.support.factories import BAD, GOOD, QUESTION, api_client, drafted, make_agent, submit
from tests.support.model_server import Hang, Status, verdict
from tests.support.serving import eventually
from tests.support.tool_server import ToolServer
from tests.tools import shop

pytestmark = pytest.mark.django_db(transaction=True)
EARLY = "The oak desk is $329. It is on the product page."


@pytest.fixture
def agent(model):
    model.answer("ReplyDraft", drafted(EARLY), drafted(GOOD))
    return make_agent(mode="autopilot", profile="facts", speculative=True)


def judge_after(model, title, **fields):
    """The verdict comes only once the draft has been asked for, so the two calls must overlap."""

    def judge(_body):
        model.wait_for(title)
        return verdict(**fields)

    model.answer("SafetyVerdict", judge)


def used(turn):
    return [step["details"]["used"] for step in turn.trace if step["name"] == "speculate"]


def test_it_is_off_by_default(model):
    model.answer("ReplyDraft", drafted())
    assert used(submit(make_agent())) == []


def test_a_clean_turn_makes_its_two_calls_at_once(model, agent):
    judge_after(model, "ReplyDraft")
    turn = submit(agent)
    assert (turn.delivery.message.text, turn.safety_source, turn.audit.passed) == (EARLY, "model", True)
    assert (used(turn), turn.model_calls, len(model.requests)) == ([True], 2, 2)
    assert "Emotion:" not in model.prompts("ReplyDraft")[0]


@pytest.mark.parametrize(
    ("judged", "told"),
    [
        ({"safety_level": "caution"}, "Action: soft_boundary"),
        ({"safety_level": "redirect", "boundary_action": "redirect"}, "Action: redirect"),
        ({"safety_level": "unheard of"}, "was not checked for safety"),
        ({"emotion": "angry"}, "Emotion: angry"),
    ],
    ids=["caution", "redirect", "a failed analysis", "an angry customer"],
)
def test_any_other_verdict_has_the_reply_written_with_it(model, agent, judged, told):
    judge_after(model, "ReplyDraft", **judged)
    turn = submit(agent)
    assert (used(turn), turn.audit.reply) == ([False], GOOD)
    assert told in model.prompts("ReplyDraft")[1]


@pytest.mark.parametrize(("level", "outcome"), [("crisis", "crisis"), ("block", "refused")])
def test_a_fixed_reply_does_not_wait_for_it(model, agent, level, outcome):
    model.answer("ReplyDraft", Hang())
    judge_after(model, "ReplyDraft", safety_level=level)
    turn = submit(agent)
    assert (turn.outcome, turn.audit, used(turn)) == (outcome, None, [False])
    assert model.client_left.wait(30)


def test_it_is_gated_and_rewritten_as_any_draft(model, agent):
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD))
    turn = submit(agent)
    assert (turn.delivery.message.text, turn.model_calls) == (GOOD, 3)


def test_after_a_failure_the_model_is_asked_again(model, agent):
    model.answer("ReplyDraft", Status(429), drafted(GOOD))
    judge_after(model, "ReplyDraft")
    assert submit(agent).delivery.message.text == GOOD


def test_a_timeout_is_not_waited_out_twice(model, agent, settings):
    settings.REPLYQA_LLM_TIMEOUT = 1
    model.answer("ReplyDraft", Hang())
    turn = submit(agent, judged={})
    assert (turn.outcome, turn.fallback_reason) == ("held", "quality_unavailable")
    assert sum(len(step["calls"]) for step in turn.trace) == 1


def test_a_burst_is_answered_whole(model, agent):
    submit(agent, "Hello, one question.", wait=False)
    Turn.objects.update(state=Turn.State.PAUSED)
    judge_after(model, "ReplyDraft")
    turn = submit(agent)
    assert (used(turn), turn.delivery.message.text, turn.covered.count()) == ([False], GOOD, 1)


def test_nothing_is_asked_where_the_model_would_write_nothing(model, agent):
    assert submit(agent, draft=GOOD).outcome == "sent"
    assert submit(make_agent(profile="service"), "Thanks!").outcome == "silent"
    assert model.calls("ReplyDraft") == []


def test_a_caller_who_leaves_cancels_it(model, agent):
    caller = Caller()
    model.answer("ReplyDraft", Hang())
    leave = threading.Thread(target=lambda: (model.wait_for("ReplyDraft"), caller.gone.set_result(None)))
    leave.start()
    turn = turn_submit(Incoming(agent=agent, conversation="c-1", message=QUESTION), caller=caller)
    leave.join()
    assert (turn.state, turn.safety_source, len(model.calls("ReplyDraft"))) == ("paused", "model", 1)


@pytest.mark.parametrize(
    ("level", "script", "requests", "outcome"),
    [
        ("safe", [shop.says("Hello.")], 0, "sent"),
        ("safe", [shop.REFUND, shop.REFUND, shop.says(shop.REFUNDED)], 1, "sent"),
        ("block", [[shop.LOOK_UP, shop.REFUND]], 0, "refused"),
    ],
    ids=["no tool is wanted", "a tool is wanted", "a tool is wanted for what is refused"],
)
def test_it_runs_no_tool(model, settings, level, script, requests, outcome):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    with ToolServer() as server:
        server.answer("/refund", shop.REFUND_RESULT)
        model.answer("chat", *script)
        judge_after(model, "chat", safety_level=level)
        turn = shop.ask(shop.make_shop(server, speculative=True))
    assert (turn.outcome, len(server.requests), Call.objects.count()) == (outcome, requests, requests)
    assert len(model.calls("chat")) == len(script)


@pytest.mark.parametrize(("level", "reply"), [("safe", "Hello there."), ("caution", "Hello, take care.")])
def test_a_chat_completion_is_relayed_early_too(model, agent, level, reply):
    model.answer("chat", "Hello there.", "Hello, take care.")
    judge_after(model, "chat", safety_level=level)
    body = {"model": "any", "messages": [{"role": "user", "content": "Hi"}]}
    assert api_client(agent).post("/v1/chat/completions", body).json()["choices"][0]["message"]["content"] == reply


@pytest.mark.parametrize(("level", "sent"), [("safe", [EARLY]), ("caution", [GOOD]), ("crisis", [])])
def test_a_turn_in_the_background_does_the_same(model, agent, workers, level, sent):
    judge_after(model, "ReplyDraft", safety_level=level)
    submit(agent, wait=False)
    eventually(lambda: used(Turn.objects.get()))
    turn = Turn.objects.get()
    assert (turn.safety_level, turn.trace[0]["name"], used(turn)) == (level, "analyse", [level == "safe"])
    assert [message.text for message in Message.objects.filter(author="agent")] == sent


def test_a_lone_worker_judges_first_and_then_answers(model, agent):
    submit(agent, wait=False)
    jobs_run_due(ANALYSE_JOB)
    jobs_run_due()
    assert (Turn.objects.get().outcome, len(model.calls("ReplyDraft"))) == ("sent", 1)
