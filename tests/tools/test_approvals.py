import pytest
from django.db import connection

from audit.events import SYSTEM
from audit.models import Event
from replyqa.conversations.models import Alert
from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.models import Delivery
from replyqa.pipeline.intake import ANALYSE_JOB
from replyqa.review.actions import RUN_JOB, WRITE_AGAIN_JOB
from replyqa.review.decisions import REGENERATE_JOB, draft_regenerate, draft_reject
from replyqa.review.models import Draft
from replyqa.review.takeover import manual_send
from replyqa.tools.models import ToolCall as Call
from tests.support.factories import api_client, drafted, make_agent
from tests.support.model_server import Disconnect, Raw, Status, verdict
from tests.tools import shop
from tests.tools.shop import ask, make_shop, recorded, says

pytestmark = pytest.mark.django_db
WAITING = "The refund for order A1001 isn't confirmed yet."
CRISIS = {"safety_level": "crisis", "category": "self_harm"}


@pytest.fixture
def waiting(model, server):
    """A turn in autopilot whose refund waits for approval."""
    model.answer("chat", shop.REFUND, says(WAITING))
    model.answer("ReplyDraft", drafted(shop.REFUNDED))
    return ask(make_shop(server, refund={"needs_approval": True}))


def work():
    jobs_run_due(RUN_JOB, WRITE_AGAIN_JOB, REGENERATE_JOB)


def decide(agent, decision, **body):
    client = api_client(agent, "reviewer")
    call = client.get("/api/v1/tool-calls/").json()["results"][-1]
    seen = {"last_message_id": call["last_message_id"]} if decision == "approve" else {}
    return client.post(f"/api/v1/tool-calls/{call['id']}/{decision}/", seen | body)


def sent():
    return list(Delivery.objects.order_by("pk").values_list("message__text", flat=True))


def test_an_approved_action_runs_once_and_its_reply_goes_out(server, waiting):
    assert (waiting.outcome, waiting.hold_reason, server.requests) == ("held", "tool_approval", [])
    listed = api_client(waiting.agent, "reviewer").get("/api/v1/tool-calls/?status=waiting").json()["results"]
    assert [(one["tool"], one["arguments"], one["contact"], one["reason"]) for one in listed] == [
        ("refund_order", {"order": "A1001"}, "u-7", "marked")
    ]
    assert decide(waiting.agent, "approve").status_code == 202
    assert decide(waiting.agent, "approve").json()["error"]["code"] == "action_decided"
    work()
    assert (len(server.requests), recorded(), sent()) == (1, [("ok", "")], [shop.REFUNDED])
    assert list(Event.objects.filter(action__startswith="tool_call").order_by("pk").values_list("action")) == [
        ("tool_call.approved",),
        ("tool_call.started",),
    ]


def test_in_review_mode_every_action_waits_and_so_does_the_new_reply(model, server):
    model.answer("chat", [shop.LOOK_UP, shop.REFUND], says(WAITING))
    model.answer("ReplyDraft", drafted(shop.REFUNDED))
    turn = ask(make_shop(server, mode="review"))
    assert recorded() == [("ok", ""), ("waiting", "review_mode")]
    decide(turn.agent, "approve")
    work()
    draft = Draft.objects.get()
    assert (draft.status, draft.hold_reason, draft.text, draft.revision) == ("pending", "review_mode", shop.REFUNDED, 2)
    assert [item["status"] for item in draft.case["evidence"]] == ["ok", "ok"]
    assert (draft.audit.passed, sent()) == (True, [])


@pytest.mark.parametrize(("reply", "expected"), [(shop.NOT_REFUNDED, [shop.NOT_REFUNDED]), (shop.REFUNDED, [])])
def test_after_a_refusal_only_a_true_reply_goes_out(model, server, waiting, reply, expected):
    model.answer("ReplyDraft", drafted(reply))
    assert decide(waiting.agent, "refuse", note="Looks like fraud.").json()["status"] == "refused"
    work()
    assert "did not approve" in model.prompts("ReplyDraft")[0]
    assert "fraud" not in model.prompts("ReplyDraft")[0]
    assert (server.requests, sent()) == ([], expected)


def test_an_approved_action_that_fails_is_not_claimed(server, waiting):
    server.answer("/refund", Raw({"error": "Too late."}, 409))
    decide(waiting.agent, "approve")
    work()
    assert (Draft.objects.get().hold_reason, sent()) == ("quality", [])


def test_if_the_model_is_down_the_draft_still_has_the_result(model, waiting):
    model.answer("ReplyDraft", Status(503))
    decide(waiting.agent, "approve")
    work()
    draft = Draft.objects.get()
    assert (draft.status, draft.regeneration_error) == ("pending", "unavailable")
    assert [item["status"] for item in draft.case["evidence"]] == ["ok"]


def test_a_result_that_comes_while_a_reply_is_written_has_it_written_again(model, server, transactional_db):
    model.answer("chat", shop.REFUND, says(WAITING))
    turn = ask(make_shop(server, refund={"needs_approval": True}))

    def refused_meanwhile(body):
        decide(turn.agent, "refuse")
        connection.close()  # This is the model server's thread, which outlives the test.
        return says("It still isn't confirmed.")

    model.answer("chat", refused_meanwhile, says(shop.NOT_REFUNDED))
    ask(turn.agent, "Any news?", wait=False)
    jobs_run_due(ANALYSE_JOB, "turn.answer")
    assert sent() == [shop.NOT_REFUNDED]


@pytest.mark.parametrize(("succeeded", "status"), [(True, "ok"), (False, "error")])
def test_an_unknown_result_waits_until_a_person_says_how_it_went(model, server, waiting, succeeded, status):
    server.answer("/refund", Disconnect())
    model.answer("ReplyDraft", drafted(shop.UNCONFIRMED), drafted(shop.REFUNDED))
    decide(waiting.agent, "approve")
    work()
    assert (Draft.objects.get().hold_reason, Alert.objects.get().kind) == ("requires_human", "action_unknown")
    assert decide(waiting.agent, "settle", succeeded=succeeded).json()["status"] == status
    work()
    assert (Draft.objects.get().audit.passed, Alert.objects.get().status) == (succeeded, "closed")
    assert (len(server.requests), sent()) == (1, [])


@pytest.mark.parametrize("edit", [{}, {"text": "It is done."}])
def test_the_draft_cannot_be_approved_past_its_action(waiting, edit):
    answer = api_client(waiting.agent, "reviewer").post(
        f"/api/v1/drafts/{waiting.draft.uid}/approve/", {"revision": 1} | edit
    )
    assert (answer.status_code, answer.json()["error"]["code"], sent()) == (422, "action_waiting", [])


def test_regenerating_neither_runs_nor_drops_it(model, server, waiting):
    model.answer("ReplyDraft", drafted(shop.UNCONFIRMED))
    draft_regenerate(draft_id=waiting.draft_id, revision=1, actor=SYSTEM)
    work()
    assert (Draft.objects.get().revision, recorded(), server.requests) == (2, [("waiting", "marked")], [])


def test_a_newer_draft_takes_it_over_and_a_stale_approval_is_refused(model, server, waiting):
    model.answer("chat", shop.REFUND, says("It has not been confirmed."))
    later = ask(waiting.agent, "Hello?")
    assert (later.hold_reason, recorded()) == ("tool_approval", [("waiting", "marked")])
    stale = decide(waiting.agent, "approve", last_message_id=waiting.message_id)
    assert (stale.status_code, stale.json()["error"]["code"]) == (409, "customer_wrote")
    decide(waiting.agent, "approve")
    work()
    assert (len(server.requests), sent()) == (1, [shop.REFUNDED])


def test_a_message_between_approval_and_running_has_it_asked_again(server, waiting):
    decide(waiting.agent, "approve")
    ask(waiting.agent, "Wait, don't!", wait=False)
    work()
    assert (server.requests, recorded()) == ([], [("waiting", "customer_wrote")])


def test_an_approved_action_waits_for_a_later_messages_verdict(model, server, waiting):
    ask(waiting.agent, "I want to end it all.", wait=False)
    assert decide(waiting.agent, "approve").status_code == 202
    work()
    assert recorded() == [("approved", "marked")]
    model.answer("SafetyVerdict", verdict(**CRISIS))
    jobs_run_due(ANALYSE_JOB)
    assert (server.requests, recorded()) == ([], [("withdrawn", "crisis")])


ENDINGS = {
    "draft_rejected": lambda turn: draft_reject(draft_id=turn.draft_id, actor=SYSTEM),
    "person_answered": lambda turn: manual_send(conversation_id=turn.conversation_id, text="Hello.", actor=SYSTEM),
    "crisis": lambda turn: ask(turn.agent, "I want to end it all.", judged=CRISIS),
    "no_reviewers": lambda turn: ask(make_agent(on_hold="fallback"), "Hello?", draft="Hello."),
}


@pytest.mark.parametrize("approved", [False, True])
@pytest.mark.parametrize(("reason", "end"), ENDINGS.items(), ids=ENDINGS)
def test_it_is_withdrawn_on_the_record_when_its_draft_ends(server, waiting, reason, end, approved):
    if approved:
        decide(waiting.agent, "approve")
    end(waiting)
    work()
    assert (server.requests, recorded()) == ([], [("withdrawn", reason)])
    assert Event.objects.get(action="tool_call.withdrawn").details["reason"] == reason
    assert decide(waiting.agent, "approve").status_code == 409


@pytest.mark.parametrize(("change", "reason"), [({"mode": "shadow"}, "not_live"), ({"tools": []}, "tool_changed")])
def test_a_change_of_settings_stops_it(server, waiting, change, reason):
    decide(waiting.agent, "approve")
    make_agent(**change)
    work()
    assert (server.requests, recorded(), sent()) == ([], [("withdrawn", reason)], [])


def test_an_agent_with_no_reviewers_leaves_nothing_waiting(model, server):
    model.answer("chat", shop.REFUND, says(shop.NOT_REFUNDED))
    turn = ask(make_shop(server, on_hold="fallback", refund={"needs_approval": True}))
    assert (turn.outcome, recorded(), server.requests) == ("sent", [("skipped", "no_reviewers")], [])


@pytest.mark.parametrize(
    ("mode", "judged"),
    [("autopilot", Status(503)), ("auto", verdict(safety_level="caution", boundary_action="soft_boundary"))],
    ids=["not judged", "held for safety"],
)
def test_an_action_waits_where_safety_is_in_doubt(model, server, mode, judged):
    model.answer("SafetyVerdict", judged)
    model.answer("chat", shop.REFUND, says(WAITING))
    assert ask(make_shop(server, mode=mode)).outcome == "held"
    assert (recorded(), server.requests) == ([("waiting", "safety")], [])


def test_only_the_agents_own_reviewers_decide(waiting):
    address, body = f"/api/v1/tool-calls/{Call.objects.get().uid}/approve/", {"last_message_id": waiting.message_id}
    for role in ("bot", "app", "analyst"):
        assert api_client(waiting.agent, role).post(address, body).status_code == 403
    stranger = api_client(make_agent("other"), "reviewer")
    assert stranger.post(address, body).status_code == 404
    assert stranger.get("/api/v1/tool-calls/").json()["results"] == []
    assert recorded() == [("waiting", "marked")]
