from concurrent.futures import ThreadPoolExecutor

import pytest

from audit.models import Event
from replyqa.conversations.models import Alert, OpenItem
from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.models import Channel, Delivery
from tests.support.factories import BAD, GOOD, api_client, drafted, make_agent, make_key, submit
from tests.support.serving import api_at

pytestmark = pytest.mark.django_db

PROMISE = "The oak desk is $329. I'll check the delivery date and get back to you."


@pytest.fixture
def agent():
    return make_agent()


@pytest.fixture
def reviewer(agent):
    return api_client(agent, "reviewer")


def decide(reviewer, turn, decision="approve", **body):
    return reviewer.post(f"/api/v1/drafts/{turn.draft.uid}/{decision}/", {"revision": 1} | body)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def test_a_passing_draft_is_sent_as_the_agents(agent, reviewer):
    assert decide(reviewer, submit(agent, draft=GOOD)).json()["status"] == "approved"
    delivery = Delivery.objects.get()
    assert (delivery.message.text, delivery.message.author, delivery.audit.passed) == (GOOD, "agent", True)


@pytest.mark.parametrize("body", [{}, {"text": BAD}, {"text": f" {BAD}\r\n"}, {"override_reason": "  "}])
def test_a_failing_draft_needs_a_real_edit_or_a_reason(agent, reviewer, body):
    turn = submit(agent, draft=BAD)
    assert refusal(decide(reviewer, turn, **body)) == (422, "quality_gate_failed")
    assert not Delivery.objects.exists()
    assert not Event.objects.filter(action__startswith="draft.").exists()


def test_an_override_is_recorded_with_the_checks_and_without_the_words(agent, reviewer):
    turn = submit(agent, draft=BAD)
    decide(reviewer, turn, override_reason="Today's sale price.")

    turn.draft.refresh_from_db()
    assert (turn.draft.decision_note, turn.draft.delivery.overridden) == ("Today's sale price.", True)
    assert Event.objects.get(action="draft.overridden").details == {"revision": 1, "failed_checks": ["fact_evidence"]}


def test_the_gate_only_advises_on_a_persons_text(agent, reviewer):
    decide(reviewer, submit(agent, draft=BAD), text="For you, $280.")
    delivery = Delivery.objects.get()
    assert (delivery.message.author, delivery.audit.purpose, delivery.audit.passed) == ("person", "advice", False)


def test_approval_checks_again_under_todays_settings(agent, reviewer):
    turn = submit(agent, draft=GOOD)
    make_agent(max_english_words=5)
    assert decide(reviewer, turn).json()["error"]["details"]["hard_failure_ids"] == ["length"]


def test_taking_on_a_promise_is_its_evidence(agent, reviewer):
    turn = submit(agent, draft=PROMISE)
    assert refusal(decide(reviewer, turn)) == (422, "quality_gate_failed")

    assert decide(reviewer, turn, take_on_follow_up=True).status_code == 200

    assert not Delivery.objects.get().overridden
    assert OpenItem.objects.filter(taken_on_by="reviewer", due_at__isnull=False).exists()


def test_a_decision_lands_only_on_the_words_that_were_seen(agent, reviewer):
    older = submit(agent, draft=GOOD)
    newer = submit(agent, "And how much is the oak desk in walnut?", draft=GOOD)
    assert refusal(decide(reviewer, older)) == (409, "draft_replaced")
    assert refusal(decide(reviewer, newer, revision=2)) == (409, "draft_changed")
    assert reviewer.post(f"/api/v1/drafts/{newer.draft.uid}/reject/").json()["status"] == "rejected"
    assert refusal(decide(reviewer, newer)) == (409, "draft_decided")
    assert not Delivery.objects.exists()


def test_of_many_reviewers_at_once_one_sends(served, agent):
    path = f"/drafts/{submit(agent, draft=GOOD).draft.uid}/approve/"
    keys = [make_key(agent, "reviewer") for _ in range(8)]

    def approve(key):
        return api_at(served, key).post(path, json={"revision": 1}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(approve, keys)) == [200] + [409] * 7
    assert Delivery.objects.count() == 1


@pytest.mark.parametrize("boundary", [{"allow_list_on": True}, {"max_characters": 5}])
def test_send_boundaries_bind_people_too(agent, reviewer, boundary):
    turn = submit(agent, draft=BAD)
    Channel.objects.update(**boundary)
    for response in (
        decide(reviewer, turn, text=GOOD),
        decide(reviewer, turn, override_reason="I know best."),
        reviewer.post("/api/v1/conversations/c-1/send/", {"text": GOOD}),
    ):
        assert refusal(response) == (422, "send_boundary")
    turn.draft.refresh_from_db()
    assert (turn.draft.status, turn.draft.text) == ("pending", BAD)


def test_a_manual_send_retires_the_draft_and_a_repeat_sends_nothing_more(agent, reviewer):
    turn = submit(agent, draft=BAD)
    for _ in range(2):
        reviewer.post("/api/v1/conversations/c-1/send/", {"text": "It's $329."}, headers={"Idempotency-Key": "k"})
    turn.draft.refresh_from_db()
    assert (turn.draft.status, Delivery.objects.get().message.text) == ("retired", "It's $329.")


def test_nothing_is_drafted_during_a_take_over(agent, reviewer, model):
    submit(agent, draft=GOOD)
    reviewer.post("/api/v1/conversations/c-1/take-over/")
    assert submit(agent, "Hello? Is it in stock?").hold_reason == "taken_over"
    assert (len(model.calls("SafetyVerdict")), model.calls("ReplyDraft")) == (2, [])
    reviewer.post("/api/v1/conversations/c-1/hand-back/")
    assert submit(agent, draft=GOOD).hold_reason == "review_mode"


def test_a_regenerated_draft_is_gated_and_waits_as_a_new_revision(agent, reviewer, model):
    turn = submit(agent, draft=GOOD)
    model.answer("ReplyDraft", drafted("It is $329. Add it to your basket to order."))

    assert decide(reviewer, turn, "regenerate", instruction="Shorter, please.").status_code == 202
    jobs_run_due("draft.regenerate")

    draft = reviewer.get(f"/api/v1/drafts/{turn.draft.uid}/").json()
    assert (draft["status"], draft["revision"], draft["quality"]["passed"]) == ("pending", 2, True)
    assert "Shorter, please." in model.prompts("ReplyDraft")[0]


def test_a_crisis_alert_closes_only_with_a_note(agent, reviewer):
    submit(agent, "I can't go on.", judged={"safetyLevel": "crisis"})
    (alert,) = reviewer.get("/api/v1/alerts/?status=open").json()["results"]
    url = f"/api/v1/alerts/{alert['id']}/close/"
    assert reviewer.post(url).json()["error"]["field"] == "note"
    assert reviewer.post(url, {"note": "Called them."}).json()["priority"] == "crisis"
    assert Alert.objects.get().status == "closed"
