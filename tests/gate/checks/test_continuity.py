import pytest

from tests.gate.cases import case, flagged, result

STEPS = "Open Settings, choose Billing and tap Update card."

FAILS = {
    "whole": (case("how?", STEPS, "and the invoice?", STEPS), [STEPS]),
    "reordered": (
        case("how?", "It's $5 a month. Join in the app.", "hm", "Join in the app. It's $5 a month."),
        ["Join in the app. It's $5 a month."],
    ),
    "几乎一样": (
        case("怎么退", "在订单页点申请售后就可以。", "运费呢", "在订单页点申请售后就可以了哦"),
        ["在订单页点申请售后就可以了哦"],
    ),
}

PASSES = {
    "asked again": case("how?", STEPS, "say that again please", STEPS),
    "new words": case("news?", "It hasn't shipped yet.", "now?", "No change: it is still at the warehouse."),
    "the same frame": case(
        "red?", "The red one is $20. Order it on the page.", "blue?", "The blue one is $20. Order it on the page."
    ),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("continuity", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("continuity", example).note == ""
