import subprocess
import sys

import pytest

import replyqa
from audit import gate
from audit.gate.finding import NOTES
from tests.gate.cases import case, flagged, result

GOOD = case("do you fix zips?", "Yes, we fix zips. Bring the coat in.")
NO_STEP = case("do you fix zips?", "Yes, we fix zips.")


def test_every_note_exists_in_every_language():
    assert NOTES["zh"].keys() == NOTES["en"].keys()


def test_verify_is_public_and_needs_no_django():
    code = f"import sys, replyqa; assert replyqa.verify({GOOD!r}).passed; assert 'django' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_good_reply_passes_every_check():
    verdict = replyqa.verify({**GOOD, "id": "c1"})
    assert (verdict.id, verdict.passed, verdict.quality_score) == ("c1", True, 100)
    assert [check.id for check in verdict.quality_checks] == list(gate.CHECKS)


def test_a_soft_check_only_lowers_the_score():
    soft = {"stage_next_step": "soft"}
    verdict = gate.verify(NO_STEP, gate.Policy(modes=soft))
    assert (verdict.passed, verdict.quality_score, verdict.hard_failure_ids) == (True, 94, ())
    assert not gate.verify(NO_STEP, gate.Policy(modes=soft, threshold=95)).passed
    assert not gate.verify(NO_STEP, gate.Policy(modes=soft, weights={"stage_next_step": 94})).passed


def test_the_cases_profile_wins_over_the_policys():
    assert gate.verify(NO_STEP).hard_failure_ids == ("stage_next_step",)
    verdict = gate.verify({**NO_STEP, "profile": "companion"}, gate.Policy(profile="service"))
    assert [check.id for check in verdict.quality_checks] == ["continuity", "length", "internal_leakage"]


def test_notes_are_in_the_customers_language():
    assert "第一句" in result("direct_answer", case("多少钱", "OK.")).note
    assert "Open with" in result("direct_answer", case("how much is it", "好的")).note


def test_spans_point_into_the_reply_as_given():
    assert flagged("performed_action_evidence", case("帮我退", "🙂 好的，**已 為您\u200b退款**。")) == [
        "已 為您\u200b退款"
    ]


def test_an_offer_is_noted_and_passes():
    example = case("is it sold out?", "I can't confirm that. If you like, I can set an alert.")
    verdict = gate.verify(example)
    assert verdict.passed
    assert [(note.id, example["reply"][slice(*note.spans[0])]) for note in verdict.notes] == [
        ("conditional_offer", "I can set an alert")
    ]


@pytest.mark.parametrize(
    ("reply", "types"),
    [
        ("We'll call you today.", ["callback"]),
        ("我去问下房东，晚点回复您。", ["verify", "notify"]),
        ("We'll sharpen yours tonight.", ["other"]),
    ],
)
def test_a_promise_that_a_person_takes_on_is_backed(reply, types):
    example = case("news?", reply)
    promises = gate.promised_actions(example)
    assert [promise.action for promise in promises] == types
    assert all(reply[slice(*promise.span)] == promise.text for promise in promises)
    evidence = [{"kind": "action", "action": p.action, "name": "follow_up", "content": p.text} for p in promises]
    assert gate.promised_actions({**example, "evidence": evidence}) == []


def test_a_promise_taken_on_is_not_yet_done():
    taken_on = {"kind": "action", "action": "refund", "name": "follow_up", "content": "I'll refund you"}
    assert flagged("performed_action_evidence", case("news?", "I've refunded you.", evidence=[taken_on]))


@pytest.mark.parametrize(
    ("name", "phrase", "check", "example"),
    [
        ("risk", "red tag", "human_boundary", case("my boiler has a Red Tag", "Keep it off.")),
        ("high_intent", "包年", "human_boundary", case("我想包年", "请到前台办理。")),
        ("objection", "fancy", "direct_answer", case("looks fancy", "It comes in blue.")),
        ("thanks", "tidy", "length", case("price?", "$5.", "tidy", "")),
        ("human_role", "sommelier", "risk_handoff", case("I want a refund", "The sommelier must check it.")),
        ("filler", "it depends", "direct_answer", case("price?", "It depends on the size.")),
        ("next_step", "doors at", "stage_next_step", case("when?", "Doors at nine.")),
    ],
)
def test_an_agents_own_words_change_the_outcome(name, phrase, check, example):
    assert result(check, example).passed != result(check, example, gate.Policy(words={name: [phrase]})).passed


def test_the_playbook_names_the_next_step():
    policy = gate.Policy(stages=[gate.Stage("fitting", ("a fitting in store",))])
    assert "a fitting in store" in result("stage_next_step", {**NO_STEP, "stage": "fitting"}, policy).note
    assert result("stage_next_step", case("zips?", "Next is a fitting in store.", stage="fitting"), policy).passed
