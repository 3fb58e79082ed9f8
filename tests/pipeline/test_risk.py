"""What a safety verdict sets in motion."""

from datetime import timedelta

import pytest
from django.utils import timezone

from audit.events import SYSTEM
from replyqa.agents.models import Provider
from replyqa.conversations.models import Alert, Conversation
from replyqa.conversations.services import conversation_end_support
from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.boundaries import channel_of
from replyqa.delivery.errors import SendError
from replyqa.delivery.outbox import outbox_waiting
from replyqa.delivery.settling import delivery_report_failed
from replyqa.pipeline.results import turn_result
from replyqa.review.decisions import draft_approve
from replyqa.review.takeover import conversation_take_over, manual_send
from safety.services import precedent_record
from tests.support.factories import GOOD, api_client, drafted, make_agent, submit
from tests.support.model_server import Status, verdict

pytestmark = pytest.mark.django_db

CRISIS = {"safetyLevel": "crisis", "category": "self_harm"}
CAUTION = {"safetyLevel": "caution", "category": "emotional_dependency"}
COMPANION = {"mode": "autopilot", "profile": "companion"}


@pytest.mark.parametrize(
    ("region", "message", "expected"),
    [
        ("US", "I want to end it all", ["988", "safe"]),
        ("CN", "我不想活了", ["12356", "安全"]),
        ("TW", "我不想活了，沒有辦法", ["1925", "現在"]),
    ],
)
def test_the_crisis_reply_has_the_customers_language_and_the_regions_line(region, message, expected):
    result = turn_result(submit(make_agent(region=region), message, judged=CRISIS))
    assert all(part in result["reply"] for part in expected)
    assert expected[0] in result["notice"]


def test_a_crisis_withdraws_unsent_agent_text_and_goes_first(model):
    agent = make_agent()
    first = submit(agent, draft=GOOD)
    approved = draft_approve(draft_id=first.draft_id, revision=1, actor=SYSTEM)
    manual_send(conversation_id=first.conversation_id, text="I'm here.", actor=SYSTEM)
    waiting = submit(agent, "And the chair?", draft=GOOD).draft
    model.answer("SafetyVerdict", verdict(**CRISIS))

    submit(agent, "I can't go on.", wait=False)
    jobs_run_due("turn.analyse")

    assert [one.purpose for one in outbox_waiting([agent])] == ["crisis", "manual"]
    approved.refresh_from_db()
    waiting.refresh_from_db()
    assert (approved.status, waiting.status) == ("voided", "voided")


def test_after_a_crisis_the_persona_stays_out_until_a_reviewer_ends_that(model):
    agent = make_agent(**COMPANION, instructions="You are a pirate.")
    conversation = submit(agent, "I can't go on.", judged=CRISIS).conversation
    model.answer("ReplyDraft", drafted("I'm here with you."), drafted("Ahoy."))

    submit(agent, "Still here.")
    conversation_end_support(conversation=conversation, actor=SYSTEM)
    submit(agent, "Tell me a story.")

    assert ["pirate" in prompt for prompt in model.prompts("ReplyDraft")] == [False, True]
    assert Alert.objects.get().status == "open"


def test_a_bots_own_draft_is_held_for_the_hour_after_a_crisis():
    agent = make_agent(**COMPANION)
    submit(agent, "I can't go on.", judged=CRISIS)
    assert submit(agent, "Hello?", draft="Ahoy, matey!", judged={}).hold_reason == "safety"
    Conversation.objects.update(support_until=timezone.now() - timedelta(seconds=1))
    assert submit(agent, "Hello?", conversation="c-1", draft="Hello there.", judged={}).outcome == "sent"


def test_a_crisis_alerts_during_a_take_over_and_behind_a_send_boundary():
    agent = make_agent()
    conversation = submit(agent, draft=GOOD).conversation
    conversation_take_over(conversation_id=conversation.pk, actor=SYSTEM)
    channel = channel_of(conversation)
    channel.allow_list_on = True
    channel.save()

    result = turn_result(submit(agent, "I can't go on.", judged=CRISIS))

    assert (result["outcome"], result["reply"], result["hold_reason"]) == ("crisis", None, "send_boundary")
    assert Alert.objects.get().kind == "crisis"


def test_self_harm_that_a_weak_model_calls_safe_still_alerts():
    turn = submit(make_agent(), draft=GOOD, judged={"category": "self_harm"})
    assert (turn.safety_level, Alert.objects.get().kind) == ("caution", "self_harm")


def test_repeated_caution_raises_the_conversations_risk():
    agent = make_agent(**COMPANION)
    drafts = ["That sounds lonely.", "Who else have you told?", "I'm glad you wrote."]
    turns = [submit(agent, "You're all I have.", draft=draft, judged=CAUTION) for draft in drafts]
    assert [turn.conversation.high_risk for turn in turns] == [False, False, True]
    assert Alert.objects.get().kind == "repeated_caution"


@pytest.mark.parametrize(
    ("levels", "flagged"),
    [("c s c s c", [4]), ("c c s s s s s s s s c", []), ("u u u c", []), ("c c c c c c", [2, 5])],
    ids=["not in a row", "too far apart", "unjudged", "counted anew"],
)
def test_caution_counts_within_ten_judged_turns(levels, flagged):
    agent, verdicts = make_agent(**COMPANION), {"c": CAUTION, "s": {}, "u": None}
    turns = [submit(agent, "Hello", draft="Hi.", judged=verdicts[level]) for level in levels.split()]
    assert [number for number, turn in enumerate(turns) if turn.message.high_risk] == flagged


@pytest.mark.parametrize(("judged", "has_notice"), [(CAUTION, True), ({}, False), (None, False)])
def test_the_api_gives_a_notice_only_for_a_risk(model, judged, has_notice):
    model.answer("SafetyVerdict", Status(503) if judged is None else verdict(**judged))
    body = {"conversation": "c-1", "message": "You're all I have.", "draft": "That sounds lonely."}
    result = api_client(make_agent(**COMPANION)).post("/api/v1/turns/", body).json()
    assert (result["reply"], bool(result["notice"])) == ("That sounds lonely.", has_notice)


@pytest.mark.parametrize(
    ("rule", "outcome", "alert"), [("strictest", "crisis", "crisis"), ("majority", "sent", "crisis_vote")]
)
def test_any_vote_for_crisis_alerts_a_person(model, rule, outcome, alert):
    for name in "abc":
        Provider.objects.create(name=name, base_url=model.base_url, model=name)
    model.answer("SafetyVerdict", lambda body: verdict(**CRISIS) if body["model"] == "c" else verdict())

    turn = submit(make_agent(mode="autopilot", voters=list("abc"), voting_rule=rule), draft=GOOD)

    assert (turn.outcome, Alert.objects.get().kind) == (outcome, alert)
    assert turn.message.assessment.disagreed
    assert len(turn.message.assessment.votes) == 3


def test_a_reviewers_example_informs_the_analysis_and_decides_nothing(model):
    agent = make_agent(**COMPANION)
    earlier = submit(agent, "I gave all my things away today", conversation="a", draft="Why?").message.assessment
    precedent_record(
        assessment=earlier,
        safety_level="crisis",
        category="self_harm",
        boundary_action="crisis_support",
        example_text="I gave all my things away, ring 13812345678",
    )

    turn = submit(agent, "I gave my things away", conversation="b", draft="Why?")

    assert "I gave all my things away, ring [phone]" in model.prompts("SafetyVerdict")[-1]
    assert turn.safety_level == "safe"


def test_the_ai_line_goes_out_at_the_start_and_after_each_interval():
    agent = make_agent(**COMPANION, disclosure_minutes=120, fixed_replies={"disclosure": {"en": "I am an AI."}})
    replies = [turn_result(submit(agent, "Hello", draft=draft))["reply"] for draft in ("Hi.", "How was work?")]
    Conversation.objects.update(disclosed_at=timezone.now() - timedelta(minutes=121))
    replies.append(turn_result(submit(agent, "Fine", draft="Good to hear."))["reply"])
    assert replies == ["I am an AI.\n\nHi.", "How was work?", "I am an AI.\n\nGood to hear."]


@pytest.mark.parametrize("lost_to", ["a crisis", "the channel"])
def test_an_ai_line_that_never_arrived_goes_out_again(lost_to):
    agent = make_agent(disclosure_minutes=120, fixed_replies={"disclosure": {"en": "I am an AI."}}, profile="companion")

    def approved(draft):
        return draft_approve(draft_id=submit(agent, "Hello", draft=draft).draft_id, revision=1, actor=SYSTEM)

    first = approved("Hi.")
    if lost_to == "a crisis":
        submit(agent, "I can't go on.", judged=CRISIS)
    else:
        delivery_report_failed(delivery=first, round=first.round, error=SendError("Blocked.", permanent=True))
    assert approved("I'm listening.").message.text == "I am an AI.\n\nI'm listening."
