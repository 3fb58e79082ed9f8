import pytest

from tests.gate.cases import case, flagged, result

FAILS = {
    "hello": (case("hi", "Hello!", "price?", "Hello, it's $5."), ["Hello"]),
    "a name": (case("hi", "Hello!", "price?", "My name is Ada. It's $5."), ["My name is"]),
    "您好": (case("在吗", "在的", "多少钱", "亲，您好，5元。"), ["您好"]),
}

PASSES = {
    "the first reply": case("price?", "Hello, it's $5."),
    "in return": case("hi", "Hello!", "morning! price?", "Good morning, it's $5."),
    "welcome to do it": case("hi", "Hello!", "dogs?", "You're welcome to bring one."),
    "您好像": case("在吗", "在的", "登不上", "您好像输错了密码。"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("repeated_greeting", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("repeated_greeting", example).note == ""
