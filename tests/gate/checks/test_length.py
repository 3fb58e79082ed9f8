import pytest

from tests.gate.cases import case, flagged, result

FAILS = {
    "empty": (case("price?", " "), []),
    "a yes needs an answer": (case("hi", "Shall I cancel it?", "ok", ""), []),
    "thanks answered": (case("price?", "$5.", "thanks!", "You're welcome."), ["You're welcome."]),
    "too many words": (case("hi", "word " * 150 + "over it"), ["over it"]),
    "太长": (case("你好", "字" * 300 + "多了"), ["多了"]),
    "one budget for both": (case("hi", "字" * 150 + "word " * 75 + "over"), ["over"]),
}

PASSES = {
    "a setback": case("how?", "Tap Reset.", "didn't work", "Unplug it for a minute."),
    "silence after thanks": case("price?", "$5.", "thanks!", ""),
    "at the limit": case("hi", "word " * 150),
    "标点不算": case("你好", "字，" * 300),
    "a companion answers thanks": case("price?", "$5.", "thanks!", "Any time!", profile="companion"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("length", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("length", example).note == ""
