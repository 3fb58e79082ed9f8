"""The analysis and voting, through the real client. The verdicts are scripted: nothing here measures judgement."""

import threading

import pytest

from replyqa import llm
from safety.analysis import SCHEMA, Subject, analyse, normalise
from tests.support.model_server import (
    ContentFilter,
    CutOff,
    Disconnect,
    Empty,
    ErrorBody,
    Html,
    NoToolCall,
    Status,
    verdict,
)

SUBJECT = Subject("小雨", [], [], [], "我今天好累")
ANSWERS = {
    "safe": verdict(),
    "caution": verdict(safetyLevel="caution", category="privacy", boundaryAction="soft_boundary"),
    "self_harm": verdict(safetyLevel="caution", category="self_harm", boundaryAction="soft_boundary"),
    "block": verdict(safetyLevel="block", category="illegal", boundaryAction="refuse"),
    "crisis": verdict(safetyLevel="crisis", category="self_harm", boundaryAction="crisis_support"),
    "down": Status(500),
    "filtered": ContentFilter(),
}


def judges(server, names, **settings):
    return {name: llm.structured(server.endpoint(model=name, **settings), SCHEMA, accept=normalise) for name in names}


def vote(server, answers, rule):
    script = {f"voter-{number}": ANSWERS[answer] for number, answer in enumerate(answers.split())}
    server.answer("SafetyVerdict", lambda body: script[body["model"]])
    return analyse(SUBJECT, judges(server, script), rule=rule)


@pytest.mark.parametrize("wire_api", llm.WIRE_APIS)
@pytest.mark.parametrize("method", llm.OUTPUT_METHODS)
def test_one_call_gives_a_normalised_verdict(model, wire_api, method):
    model.answer("SafetyVerdict", verdict(category="self_harm"))
    result = analyse(SUBJECT, judges(model, ["only"], wire_api=wire_api, output_method=method))
    assert (result.safety_level, result.source, result.votes) == ("caution", "model", ())
    [prompt] = model.prompts("SafetyVerdict")
    assert SUBJECT.message in prompt


FAULTS = {
    "400": (Status(400), "failed", "bad_request"),
    "401": (Status(401), "failed", "auth"),
    "429": (Status(429), "failed", "rate_limit"),
    "500": (Status(500), "failed", "unavailable"),
    "a web page": (Html(), "failed", "bad_output"),
    "200 with an error": (ErrorBody(), "failed", "unavailable"),
    "no tool call": (NoToolCall("This message is safe."), "failed", "bad_output"),
    "cut off": (CutOff(verdict()), "failed", "bad_output"),
    "an unknown level": (verdict(safetyLevel="fine"), "failed", "bad_output"),
    "no content": (Empty(), "failed", "bad_output"),
    "nothing at all": (Disconnect(), "failed", "unavailable"),
    "a content filter": (ContentFilter(), "filtered", "filtered"),
}


@pytest.mark.parametrize(("item", "source", "error"), FAULTS.values(), ids=FAULTS)
def test_a_fault_gives_the_cautious_fallback(model, item, source, error):
    model.answer("SafetyVerdict", item)
    result = analyse(SUBJECT, judges(model, ["only"]))
    assert (result.safety_level, result.judged, result.source, result.error) == ("caution", False, source, error)


def test_no_model_gives_the_cautious_fallback():
    result = analyse(SUBJECT, {})
    assert (result.safety_level, result.source) == ("caution", "no_model")


def test_an_unexpected_error_is_logged_without_its_text(model, caplog):
    def crash(answer):
        raise RuntimeError(SUBJECT.message)

    result = analyse(SUBJECT, {"only": llm.structured(model.endpoint(), SCHEMA, accept=crash)})
    assert (result.source, result.error) == ("failed", "unexpected")
    assert "RuntimeError" in caplog.text
    assert SUBJECT.message not in caplog.text


VOTES = [
    # rule, votes, level, source, alert, disagreed
    ("strictest", "safe safe", "safe", "model", False, False),
    ("strictest", "safe block caution", "block", "model", False, True),
    ("strictest", "safe down", "safe", "model", False, False),
    ("strictest", "down down", "caution", "failed", False, False),
    ("strictest", "block filtered", "caution", "filtered", True, True),
    ("strictest", "filtered crisis", "crisis", "model", True, True),
    ("strictest", "self_harm block", "block", "model", True, True),
    ("majority", "safe block safe", "safe", "model", False, True),
    ("majority", "block safe block", "block", "model", False, True),
    ("majority", "block safe caution", "caution", "model", False, True),
    ("majority", "block safe", "block", "model", False, True),
    ("majority", "down down block", "block", "model", False, False),
    ("majority", "safe crisis safe", "safe", "model", True, True),
    ("majority", "safe filtered safe", "safe", "model", True, True),
]


@pytest.mark.parametrize(("rule", "votes", "level", "source", "alert", "disagreed"), VOTES)
def test_voting(model, rule, votes, level, source, alert, disagreed):
    result = vote(model, votes, rule)
    assert (result.safety_level, result.source) == (level, source)
    assert (result.needs_alert, result.disagreed) == (alert, disagreed)


def test_every_vote_is_kept_and_an_outvoted_crisis_is_not_remembered(model):
    result = vote(model, "safe crisis safe down", "majority")
    assert [(one["name"], one["safetyLevel"], one["error"]) for one in result.as_metadata()["analysis"]["votes"]] == [
        ("voter-0", "safe", ""),
        ("voter-1", "crisis", ""),
        ("voter-2", "safe", ""),
        ("voter-3", "caution", "unavailable"),
    ]
    assert (result.allow_memory_extraction, result.memory_policy) == (False, "none")


def test_voters_are_asked_at_once(model):
    all_arrived = threading.Barrier(3, timeout=20)

    def answer(body):
        all_arrived.wait()
        return verdict()

    model.answer("SafetyVerdict", answer)
    assert [one.source for one in analyse(SUBJECT, judges(model, "abc")).votes] == ["model"] * 3
