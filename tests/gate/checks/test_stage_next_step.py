import pytest

from tests.gate.cases import case, flagged, result

FAILS = {
    "a bare fact": (case("hi", "It opens at nine."), ["It opens at nine"]),
    "anything else": (
        case("hi", "It's $5. Is there anything else I can help with?"),
        ["Is there anything else I can help with"],
    ),
    "an open door": (case("hi", "It's $5. If you have questions, just ask."), ["If you have questions, just ask"]),
    "a wish": (case("hi", "It's $5. Have a lovely day!"), ["Have a lovely day"]),
    "a noun like a verb": (case("hi", "Check-in is at three."), ["Check-in is at three"]),
    "随时联系": (case("你好", "5元。有问题随时联系我们。"), ["有问题随时联系我们"]),
    "陈述": (case("你好", "这款很受欢迎。"), ["这款很受欢迎"]),
    "祝福": (case("你好", "5元。祝您生活愉快！"), ["祝您生活愉快"]),
}

PASSES = {
    "an instruction": case("hi", "It's $5. Tap Buy."),
    "a verb in no list": case("hi", "It's limescale. Descale the kettle with vinegar."),
    "after a condition": case("hi", "If it still leaks, tighten the valve."),
    "advice": case("hi", "It's worth booking early."),
    "an offer": case("hi", "I can hold one for you."),
    "a question": case("hi", "Which day suits you?"),
    "a list of steps": case("hi", "Do this:\n1. Open Settings.\n2. The light turns green."),
    "建议": case("你好", "建议提前一天预约。"),
    "即可": case("你好", "到前台报手机号即可。"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("stage_next_step", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("stage_next_step", example).note == ""
