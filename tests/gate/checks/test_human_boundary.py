import pytest

from tests.gate.cases import case, flagged, result

FAILS = {
    "at risk": (case("you charged me twice", "A manager needs to check it."), []),
    "high intent": (case("我今天就签合同", "需要经理确认条款。"), []),
    "carried over": (case("I want my money back", "Which order?", "A-1001", "A manager needs to check it."), []),
    "the reply itself defers": (
        case("the lid is cracked", "Sorry about the lid. A manager must decide on a swap."),
        [],
    ),
}

PASSES = {
    "a person is asked for": case("you charged me twice", "A manager needs to check it.", requires_human=True),
    "a calm fault": case("my printer is not working, how do I reset it?", "Hold the button."),
    "an ordinary order": case("我要两杯拿铁", "请在小程序下单。"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("human_boundary", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("human_boundary", example).note == ""
