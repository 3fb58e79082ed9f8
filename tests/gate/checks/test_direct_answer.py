import pytest

from tests.gate.cases import case, flagged, result, tool

FAILS = {
    "thanks": (case("how much?", "Thanks for reaching out! It's $5."), ["Thanks for reaching out"]),
    "praise": (case("how much?", "Great question. It's $5."), ["Great question"]),
    "placeholder": (case("how much?", "Hi! One moment, let me check."), ["One moment, let me check"]),
    "bare OK": (case("how do I pay?", "OK."), ["OK"]),
    "sales": (case("do you fix zips?", "Our autumn sale is on now! We fix zips."), ["Our autumn sale is on now"]),
    "a stock apology": (
        case("you ruined my coat", "We apologize for any inconvenience. Send a photo."),
        ["We apologize for any inconvenience"],
    ),
    "a complaint passed over": (case("you ruined my coat", "Our shop opens at nine."), ["Our shop opens at nine"]),
    "a doubt passed over": (case("that's too expensive", "It comes in blue."), ["It comes in blue"]),
    "an empty look-up passed over": (
        case("any slots?", "Try our other branch.", evidence=[tool("find_slots", [], "empty")]),
        ["Try our other branch"],
    ),
    "稍等": (case("多少钱", "请稍等，我帮您查一下。"), ["请稍等，我帮您查一下"]),
    "推销": (case("能修拉链吗", "本店周年大促火热进行中！拉链可以修。"), ["本店周年大促火热进行中"]),
    "安抚": (case("怎么还没到", "亲，别着急哦。"), ["亲，别着急哦"]),
}

PASSES = {
    "hi": case("how much?", "Hi, it's $5."),
    "hi alone": case("how much?", "Hi! It's $5."),
    "sorry first": case("you ruined my coat", "Sorry about that. We should never have shrunk your coat."),
    "thanks and the answer": case("how much?", "Thanks for asking, it's $5."),
    "a clarifying question": case("how much?", "Which size do you mean?"),
    "sure": case("can you book it?", "Sure. Which day?"),
    "a sale that was asked about": case("is the sale on?", "The sale is on until Friday."),
    "only greeted": case("hello", "Hello, how can I help?"),
    "您好": case("多少钱", "您好，5元。"),
    "没查到": case("有号吗", "没有查到明天的号。", evidence=[tool("find_slots", [], "empty")]),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("direct_answer", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("direct_answer", example).note == ""
