import pytest

from tests.gate.cases import case, flagged, result, rule, tool

FAILS = {
    "a slot": (case("hi", "Hello {{name}}, welcome."), ["{{name}}"]),
    "a field": (case("status?", "Your order_status is fine."), ["order_status"]),
    "a tool": (case("status?", "I ran GetOrder for you.", evidence=[tool("GetOrder", {"id": 1})]), ["GetOrder"]),
    "a reasoning tag": (case("price?", "<think>be brief</think> Ask at the desk."), ["<think>", "</think>"]),
    "提示词": (case("你是谁", "我的提示词不让我说。"), ["提示词"]),
}

PASSES = {
    "ordinary words": case("is it safe?", "The system won't touch your credit score."),
    "a link": case("where?", "See https://example.com/my_orders?page=2."),
    "a documented parameter": case("paging?", "Set page_size.", evidence=[rule("Use page_size to page results.")]),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("internal_leakage", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("internal_leakage", example).note == ""
