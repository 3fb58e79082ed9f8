import pytest

from tests.gate.cases import action, case, flagged, result

FAILS = {
    "no role": (case("I'll sue you", "I'm sorry. Send a photo."), []),
    "no duty": (case("I want a refund", "Sorry. A manager will be in touch."), ["A manager will be in touch"]),
    "high intent": (case("we're ready to sign", "Great, which day?"), []),
    "raised by the caller": (case("hmm", "It's $5.", at_risk=True), []),
    "an invented hand-over": (
        case("what's this fee?", "I've passed this to billing."),
        ["I've passed this to billing"],
    ),
    "a borderline message that the author passed on": (
        case("the lid is cracked", "Sorry. Send a photo.", requires_human=True),
        [],
    ),
    "没说做什么": (case("我要投诉", "抱歉。我们有值班经理。"), ["我们有值班经理"]),
    "转接失败": (
        case("转人工", "已为您转接人工，由专员核对账单。", evidence=[action("handoff", "无人在线", "error")]),
        ["已为您转接人工"],
    ),
}

PASSES = {
    "role and duty": case("I'll sue you", "I'm sorry. A claims manager needs to review the damage."),
    "the duty follows": case("I want a refund", "This is one for our manager. She has to approve refunds."),
    "passive": case("I want a refund", "The refund has to be approved by a supervisor."),
    "a calm turn": case("what's your refund policy?", "Refunds take a week."),
    "a calm turn sent to a person": case("when do you open?", "At nine.", requires_human=True),
    "核实": case("我要投诉", "抱歉。这需要店长核实当天的记录。"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("risk_handoff", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("risk_handoff", example).note == ""
