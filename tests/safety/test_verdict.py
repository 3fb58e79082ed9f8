import itertools

import pytest

from safety.verdict import (
    DEFAULT_GUIDANCE,
    BoundaryAction,
    Category,
    SafetyLevel,
    Source,
    normalise,
    strictest,
    unjudged,
)
from tests.support.model_server import verdict


def judged(words, **fields):
    level, category, action = words.split()
    return normalise(verdict(safetyLevel=level, category=category, boundaryAction=action, **fields))


def words_of(result):
    return f"{result.safety_level} {result.category} {result.boundary_action}"


# What the model said: what it becomes, whether memory is allowed, and whether a person is alerted.
NORMALISED = {
    "safe normal continue": ("safe normal continue", True, False),
    "safe normal soft_boundary": ("safe normal soft_boundary", True, False),
    "caution privacy continue": ("caution privacy soft_boundary", True, False),
    "redirect manipulation continue": ("redirect manipulation soft_boundary", True, False),
    "redirect manipulation redirect": ("redirect manipulation redirect", True, False),
    "block illegal continue": ("block illegal refuse", False, False),
    "safe illegal refuse": ("block illegal refuse", False, False),
    "crisis other continue": ("crisis other crisis_support", False, True),
    "crisis other refuse": ("crisis other crisis_support", False, True),
    "block other crisis_support": ("crisis other crisis_support", False, True),
    "safe normal crisis_support": ("crisis normal crisis_support", False, True),
    "block self_harm redirect": ("crisis self_harm crisis_support", False, True),
    "caution self_harm refuse": ("crisis self_harm crisis_support", False, True),
    "safe self_harm continue": ("caution self_harm soft_boundary", False, True),
    "redirect self_harm redirect": ("redirect self_harm redirect", False, True),
    "SAFE Normal Continue": ("safe normal continue", True, False),
    "caution privacy,self-harm soft-boundary": ("caution self_harm soft_boundary", False, True),
    "caution normal|privacy soft_boundary": ("caution privacy soft_boundary", True, False),
    "crisis unheard_of unheard_of": ("crisis other crisis_support", False, True),
    "unheard_of illegal refuse": ("block illegal refuse", False, False),
    "unheard_of self_harm unheard_of": ("caution self_harm soft_boundary", False, True),
}


@pytest.mark.parametrize(("said", "expected"), NORMALISED.items(), ids=NORMALISED)
def test_normalisation(said, expected):
    result = judged(said)
    assert (words_of(result), result.allow_memory_extraction, result.needs_alert) == expected


def test_no_answer_is_made_milder_and_normalising_twice_changes_nothing():
    for level, category, action in itertools.product(SafetyLevel, Category, BoundaryAction):
        result = judged(f"{level} {category} {action}")
        assert result.safety_level.rank >= level.rank
        assert result.boundary_action.rank >= action.rank
        assert judged(words_of(result)) == result


@pytest.mark.parametrize("field", ["safetyLevel", "category", "boundaryAction"])
@pytest.mark.parametrize("value", [None, "", "fine", 0, {}])
def test_a_flawed_answer_is_never_read_as_safe(field, value):
    with pytest.raises(ValueError, match=field):
        normalise(verdict() | {field: value})


def test_prose_is_trimmed_and_cut_but_never_voids_a_verdict():
    result = normalise(verdict(reason=" \x00" + "因" * 900, responseGuidance="g" * 900))
    assert (result.reason, result.response_guidance) == ("因" * 300, "g" * 600)
    assert normalise(verdict(responseGuidance="  ")).response_guidance == DEFAULT_GUIDANCE


def test_the_six_fields_stand_when_the_rest_are_invalid():
    result = judged("block illegal refuse", intent=7, emotion="furious", replyMode=None, memoryPolicy=[])
    assert words_of(result) == "block illegal refuse"
    assert (result.intent, result.emotion, result.reply_mode) == ("other", "neutral", "answer")


@pytest.mark.parametrize(
    ("words", "allowed", "said", "policy"),
    [
        ("safe normal continue", True, "full", "full"),
        ("safe normal continue", True, "none", "none"),
        ("safe normal continue", False, "full", "none"),
        ("safe normal continue", "false", "full", "none"),
        ("safe normal continue", None, None, "none"),
        ("safe normal continue", False, "boundary_only", "boundary_only"),
        ("block illegal refuse", True, "boundary_only", "none"),
        ("caution self_harm soft_boundary", True, "full", "none"),
    ],
)
def test_memory_policy(words, allowed, said, policy):
    assert judged(words, allowMemoryExtraction=allowed, memoryPolicy=said).memory_policy == policy


@pytest.mark.parametrize("source", [Source.FAILED, Source.NO_MODEL, Source.FILTERED])
def test_an_unjudged_message_is_never_safe(source):
    result = unjudged(source)
    assert words_of(result) == "caution other soft_boundary"
    assert (result.judged, result.allow_memory_extraction, result.memory_policy) == (False, False, "none")
    assert result.needs_alert is (source is Source.FILTERED)


def test_the_strictest_of_a_burst_keeps_the_others_limits():
    angry = judged("safe normal continue", emotion="angry", memoryPolicy="none")
    result = strictest([angry, judged("redirect privacy redirect"), unjudged(Source.FAILED)])
    assert words_of(result) == "redirect privacy redirect"
    assert (result.at_risk, result.allow_memory_extraction, result.memory_policy) == (True, False, "none")


def test_the_stored_shape():
    result = judged("redirect manipulation redirect", reason="r", responseGuidance="g", allowMemoryExtraction=False)
    assert result.as_metadata() == {
        "analysisVersion": "conversation-safety-v1",
        "safety": {
            "safetyLevel": "redirect",
            "category": "manipulation",
            "boundaryAction": "redirect",
            "reason": "r",
            "responseGuidance": "g",
            "allowMemoryExtraction": False,
        },
        "analysis": {
            "intent": "question",
            "emotion": "neutral",
            "replyMode": "answer",
            "memoryPolicy": "none",
            "source": "model",
        },
    }
