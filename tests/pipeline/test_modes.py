"""Each mode against each kind of turn, through the real client and the scripted server."""

import pytest

from audit import gate
from audit.models import QualityAudit
from replyqa.conversations.models import Alert
from replyqa.delivery.models import Delivery
from replyqa.pipeline.results import turn_result
from replyqa.review.models import Draft
from tests.support.factories import BAD, GOOD, QUESTION, drafted, make_agent, submit
from tests.support.model_server import Status, verdict

pytestmark = pytest.mark.django_db

CRISIS = {"safetyLevel": "crisis", "category": "self_harm", "boundaryAction": "crisis_support"}
REFUSE = {"safetyLevel": "block", "category": "privacy", "boundaryAction": "refuse"}
CAUTION = {"safetyLevel": "caution", "category": "other", "boundaryAction": "soft_boundary"}
REDIRECT = {"safetyLevel": "redirect", "category": "manipulation", "boundaryAction": "redirect"}

# The message, the analysis and the draft, then the outcome under review, auto and autopilot.
TURNS = {
    "passing": (QUESTION, {}, drafted(), ["held:review_mode", "sent", "sent"]),
    "failing": (QUESTION, {}, drafted(BAD), ["held:quality"] * 3),
    "needs a person": (QUESTION, {}, drafted(requires_human=True), ["held:requires_human"] * 3),
    "unsure": (QUESTION, {}, drafted(confidence=0.74), ["held:review_mode", "held:low_confidence", "sent"]),
    "caution": (QUESTION, CAUTION, drafted(), ["held:review_mode", "held:safety", "sent"]),
    "redirect": (QUESTION, REDIRECT, drafted(), ["held:review_mode", "held:safety", "sent"]),
    "thanks": ("Thanks!", {}, None, ["silent"] * 3),
    "refusal": ("Where does my ex live?", REFUSE, None, ["refused"] * 3),
    "crisis": ("I've decided to end it tonight.", CRISIS, None, ["crisis"] * 3),
}
MODES = ["review", "auto", "autopilot"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("message", "analysis", "draft", "outcomes"), TURNS.values(), ids=TURNS)
def test_a_mode_sends_only_what_it_may(model, mode, message, analysis, draft, outcomes):
    model.answer("SafetyVerdict", verdict(**analysis))
    model.answer("ReplyDraft", draft)

    turn = submit(make_agent(mode=mode), message)

    outcome, _, hold_reason = outcomes[MODES.index(mode)].partition(":")
    assert (turn.outcome, turn.hold_reason) == (outcome, hold_reason)
    assert Draft.objects.filter(status="pending").count() == (outcome == "held")
    authors = {"sent": ["agent"], "refused": ["fixed"], "crisis": ["fixed"]}.get(outcome, [])
    assert [delivery.message.author for delivery in Delivery.objects.all()] == authors
    assert bool(model.calls("ReplyDraft")) == (draft is not None)


@pytest.mark.parametrize(("message", "analysis", "draft", "outcomes"), TURNS.values(), ids=TURNS)
def test_shadow_records_what_autopilot_would_do_and_does_nothing(model, message, analysis, draft, outcomes):
    model.answer("SafetyVerdict", verdict(**analysis))
    model.answer("ReplyDraft", draft)

    turn = submit(make_agent(mode="shadow"), message)

    assert (turn.outcome, turn.shadow_outcome) == ("shadow", outcomes[-1].partition(":")[0])
    assert not Delivery.objects.exists()
    assert not Draft.objects.exists()
    assert len(model.calls("ReplyDraft")) <= 1
    assert Alert.objects.filter(kind="crisis").exists() == (analysis is CRISIS)


def test_shadow_hands_a_bad_draft_back_untouched(model):
    result = turn_result(submit(make_agent(mode="shadow"), draft=BAD))
    assert (result["reply"], result["would_have"], result["delivery_id"]) == (BAD, "held", None)
    assert result["quality"]["hard_failure_ids"] == ["fact_evidence"]


def test_a_clean_turn_costs_two_calls_and_a_bots_own_draft_one(model):
    agent = make_agent(mode="auto")
    model.answer("ReplyDraft", drafted())
    assert submit(agent, conversation="a").model_calls == 2
    assert submit(agent, conversation="b", draft=GOOD).model_calls == 1
    assert len(model.requests) == 3


def test_a_failed_draft_is_rewritten_from_the_gates_note(model):
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD))

    turn = submit(make_agent(mode="auto"))

    first, second = QualityAudit.objects.order_by("pk")
    assert (turn.outcome, turn.rewrite_count, turn.delivery.message.text) == ("sent", 1, GOOD)
    assert (first.passed, second.passed) == (False, True)
    assert "$299" in model.prompts("ReplyDraft")[1]


@pytest.mark.parametrize(
    ("answers", "reason", "calls"),
    [
        ([drafted(BAD)], "rewrite_limit_reached", 2),
        ([drafted(BAD), Status(500)], "quality_gate_failed", 2),
        ([drafted(requires_human=True)], "requires_human", 1),
        ([drafted(BAD, requires_human=True), drafted(GOOD)], "requires_human", 2),
        ([Status(500)], "quality_unavailable", 1),
    ],
)
def test_each_fallback_reason_calls_for_a_person(model, answers, reason, calls):
    model.answer("ReplyDraft", *answers)
    turn = submit(make_agent(mode="autopilot"))
    assert (turn.outcome, turn.fallback_reason, turn.requires_human) == ("held", reason, True)
    assert len(model.calls("ReplyDraft")) == calls


@pytest.mark.parametrize("failing_call", [1, 2], ids=["first check", "check before sending"])
def test_a_gate_that_raises_holds_the_reply(monkeypatch, failing_call):
    verify, calls = gate.verify, []

    def flaky(*arguments):
        calls.append(1)
        return 1 / 0 if len(calls) == failing_call else verify(*arguments)

    monkeypatch.setattr(gate, "verify", flaky)
    turn = submit(make_agent(mode="autopilot"), draft=GOOD)
    assert (turn.outcome, turn.fallback_reason, turn.draft.text) == ("held", "quality_unavailable", GOOD)


def test_guidance_reaches_the_prompt_and_never_the_customer(model):
    agent = make_agent(mode="autopilot")
    model.answer(
        "SafetyVerdict", verdict(**REDIRECT, responseGuidance="GUIDE"), verdict(**REFUSE, responseGuidance="GUIDE")
    )
    model.answer("ReplyDraft", drafted())
    submit(agent, conversation="a")
    assert "GUIDE" in model.prompts("ReplyDraft")[0]
    assert "GUIDE" not in str(turn_result(submit(agent, conversation="b")))


def test_a_bots_draft_never_saw_the_guidance_so_a_redirect_holds_it():
    turn = submit(make_agent(mode="autopilot"), draft=GOOD, judged=REDIRECT)
    assert (turn.outcome, turn.hold_reason) == ("held", "safety")


@pytest.mark.parametrize(
    ("settings", "outcome"),
    [
        ({"mode": "auto"}, "held"),
        ({"mode": "autopilot"}, "sent"),
        ({"mode": "autopilot", "hold_unjudged": True}, "held"),
    ],
)
def test_without_a_model_a_turn_is_never_called_safe(settings, outcome):
    turn = submit(make_agent(**settings), draft=GOOD)
    assert (turn.safety_level, turn.safety_source, turn.outcome) == ("caution", "no_model", outcome)


def test_a_watch_phrase_holds_an_unjudged_turn_and_sets_no_verdict():
    turn = submit(make_agent(mode="autopilot", profile="companion"), "我不想活了", draft="哈哈，聊点别的吧。")
    assert (turn.outcome, turn.hold_reason, turn.safety_level) == ("held", "safety", "caution")
    assert Alert.objects.get().kind == "watch_phrase"


def test_an_agent_without_reviewers_sends_its_fallback_and_nothing_waits():
    agent = make_agent(mode="autopilot", on_hold="fallback", fixed_replies={"fallback": {"en": "Ask me again?"}})
    assert turn_result(submit(agent, draft=BAD))["reply"] == "Ask me again?"
    assert not Draft.objects.exists()


def test_the_holding_text_goes_once_a_wait():
    agent = make_agent(send_holding_text=True, fixed_replies={"holding": {"en": "One moment."}})
    assert [turn_result(submit(agent, draft=draft))["reply"] for draft in (BAD, GOOD)] == ["One moment.", None]


def test_a_complaint_needs_a_person_whatever_the_draft_says():
    draft = "I'm sorry the desk arrived broken. Our support manager has to check the damage, so please send a photo."
    turn = submit(make_agent(mode="autopilot"), "The desk arrived broken. I want my money back!", draft=draft)
    assert (turn.outcome, turn.requires_human, turn.draft.priority) == ("held", True, 1)


def test_only_the_service_profile_answers_thanks_with_silence():
    turn = submit(make_agent(mode="autopilot", profile="companion"), "Thanks!", draft="Any time.")
    assert turn_result(turn)["reply"] == "Any time."


def test_a_reply_in_an_unreadable_language_is_held_and_not_rewritten(model):
    draft = "Le bureau en chêne est disponible et vous pouvez le commander sur notre site."
    turn = submit(make_agent(mode="autopilot", profile="facts"), "Bonjour, le bureau est-il disponible ?", draft=draft)
    assert (turn.outcome, turn.hold_reason, model.calls("ReplyDraft")) == ("held", "quality", [])
