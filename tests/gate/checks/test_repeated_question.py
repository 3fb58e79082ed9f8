import pytest

from tests.gate.cases import case, flagged, profile, result

FAILS = {
    "the same words": (case("hi", "Which breed is she?", "she's shy", "Which breed is she?"), ["Which breed is she"]),
    "other words": (
        case("hi", "What's your budget?", "not sure", "How much do you want to spend?"),
        ["How much do you want to spend"],
    ),
    "a party": (case("table for four please", "How many people are coming?"), ["How many people are coming"]),
    "a day": (case("can I come on Saturday", "What day suits you?"), ["What day suits you"]),
    "an order": (case("order 88123 is late", "What's your order number?"), ["What's your order number"]),
    "an email": (case("I'm at jo@example.com", "Please share your email."), ["Please share your email"]),
    "the profile": (
        case("send it", "What's your address?", evidence=[profile({"address": "4 Mill Lane"})]),
        ["What's your address"],
    ),
    "a detail in no list": (
        case("my meter serial is K77120", "What is the meter serial?"),
        ["What is the meter serial"],
    ),
    "预算": (case("预算三千以内", "您能接受什么价位？"), ["您能接受什么价位"]),
    "人数": (case("我们六个人", "请问几位用餐？"), ["请问几位用餐"]),
    "英文的档案": (
        case("寄给我", "麻烦留一下手机号。", evidence=[profile({"phone": "13800001111"})]),
        ["麻烦留一下手机号"],
    ),
}

PASSES = {
    "a new detail": case("hi", "Which day?", "Saturday", "What time on Saturday?"),
    "the other end": case("hi", "What day do you check in?", "May 3", "What day do you check out?"),
    "confirming": case("order 88123", "That's order 88123, right?"),
    "an invalid answer": case("hi", "What's your postcode?", "12", "That's too short. What's your postcode?"),
    "another one": case("hi", "Which day?", "Monday", "What other day could work?"),
    "a day in the past": case("I bought it on Monday", "What day suits you for the repair?"),
    "a price is no budget": case("is it still $40?", "What's your budget?"),
    "an offer names it": case("jo@example.com", "Shall I send it to your email?"),
    "another number": case("order 88123", "What's the tracking number?"),
    "缩小范围": case("你好", "您哪天来？", "周六", "周六几点方便？"),
    "别的事的日期": case("下周一入住", "您哪天方便看房？"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("repeated_question", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("repeated_question", example).note == ""
