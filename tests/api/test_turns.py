import pytest

from replyqa.conversations.models import Message
from replyqa.core.jobs import jobs_run_due
from tests.support.factories import BAD, EVIDENCE, GOOD, QUESTION, api_client, make_agent

pytestmark = pytest.mark.django_db

TURN = {"conversation": "c-1", "message": QUESTION, "evidence": EVIDENCE, "draft": GOOD}


@pytest.fixture
def agent():
    return make_agent(mode="autopilot")


@pytest.fixture
def bot(agent):
    return api_client(agent)


def post(bot, **changes):
    return bot.post("/api/v1/turns/", TURN | changes)


def outbox(bot):
    return bot.get("/api/v1/outbox/").json()["results"]


def test_a_sent_reply_comes_back_inline_and_is_not_listed(bot, model):
    result = post(bot, contact="u-7").json()

    assert (result["outcome"], result["reply"], result["draft_id"], result["hold_reason"]) == ("sent", GOOD, None, None)
    assert result["delivery_id"]
    assert result["safety"] == {
        "safety_level": "safe",
        "category": "normal",
        "boundary_action": "continue",
        "source": "model",
    }
    assert (result["quality"]["quality_score"], len(result["quality"]["quality_checks"])) == (100, 14)
    assert outbox(bot) == []


def test_an_invented_price_is_held_fixed_and_collected(agent, bot):
    held = post(bot, draft=BAD, message_id="m-1").json()
    assert (held["outcome"], held["reply"], held["quality"]["hard_failure_ids"]) == ("held", None, ["fact_evidence"])

    reviewer = api_client(agent, "reviewer")
    (draft,) = reviewer.get("/api/v1/drafts/?status=pending").json()["results"]
    assert (draft["id"], draft["text"], draft["evidence"]) == (held["draft_id"], BAD, EVIDENCE)
    reviewer.post(f"/api/v1/drafts/{draft['id']}/approve/", {"revision": draft["revision"], "text": GOOD})

    (delivery,) = outbox(bot)
    assert (delivery["conversation"], delivery["text"]) == ("c-1", GOOD)
    now = bot.get(f"/api/v1/turns/{held['id']}/").json()
    assert (now["outcome"], now["reply"], now["delivery_id"]) == ("sent", GOOD, delivery["id"])
    assert post(bot, draft=BAD, message_id="m-1").json()["outcome"] == "held", "A repeat gets the first result."
    assert [bot.post(f"/api/v1/outbox/{delivery['id']}/ack/").status_code for _ in range(2)] == [200, 200]
    assert outbox(bot) == []


def test_a_reused_message_id_is_refused(bot):
    post(bot, message_id="m-1")
    response = post(bot, message_id="m-1", message="Another question?")
    assert (response.status_code, response.json()["error"]["field"]) == (422, "message_id")
    assert post(bot, message_id="m-1", conversation="c-2").status_code == 200


def test_without_waiting_the_reply_goes_to_the_outbox(bot):
    response = post(bot, wait=False)
    assert (response.status_code, response.json()["outcome"], response.json()["safety"]) == (202, "pending", None)

    jobs_run_due("turn.analyse", "turn.answer")

    done = bot.get(f"/api/v1/turns/{response.json()['id']}/").json()
    assert [delivery["id"] for delivery in outbox(bot)] == [done["delivery_id"]]


def test_history_is_stored_once_and_the_gate_reads_it(bot):
    history = [{"role": "user", "content": "Price of the oak desk?"}, {"role": "assistant", "content": GOOD}]
    result = post(bot, history=history, message="Is it any good?").json()
    post(bot, history=history)
    assert "continuity" in result["quality"]["hard_failure_ids"]
    assert Message.objects.filter(author="outside").count() == 1


def test_a_group_chat_is_outside_the_send_boundary(bot):
    assert post(bot, group=True).json()["hold_reason"] == "send_boundary"


def test_one_conversation_is_never_shared_by_two_contacts(bot):
    post(bot, contact="ann")
    assert post(bot, contact="bo").json()["error"]["code"] == "contact_mismatch"


def test_a_check_uses_the_agents_settings_and_stores_nothing():
    case = {"id": 7, "messages": [{"role": "user", "content": QUESTION}], "reply": BAD, "evidence": EVIDENCE}
    strict, lax = (
        api_client(make_agent(), "analyst"),
        api_client(make_agent("lax", check_modes={"fact_evidence": "off"})),
    )

    verdict = strict.post("/api/v1/checks/", case).json()

    assert (verdict["id"], verdict["hard_failure_ids"]) == (7, ["fact_evidence"])
    assert lax.post("/api/v1/checks/", case).json()["passed"]
    assert strict.post("/api/v1/checks/", case | {"profile": "companion"}).json()["passed"]
    assert not Message.objects.exists()
