import pytest

from audit import gate
from tests.gate.cases import case, tool


def plan(*said, **fields):
    example = case(*said, "", **fields)
    del example["reply"]
    return gate.plan(example)


SCENARIOS = {
    "acknowledgement": [
        ("price?", "It's $5.", "great, thanks so much for your help!"),
        ("price?", "It's $5. Anything else?", "no thanks"),
        ("price?", "It's $5.", "👍"),
        ("多少钱", "5元。", "好嘞，我去试试，谢谢"),
    ],
    "continuation": [
        ("hi", "Shall I cancel it?", "ok thanks"),
        ("hi", "I can hold one for you.", "yes please"),
        ("你好", "要帮您取消吗？", "好的"),
        ("hi", "Which day?", "Friday, thanks"),
    ],
    "direct_question": [("price?", "It's $5.", "thanks, and when does it ship"), ("多少钱", "5元。", "谢谢 包邮不")],
    "complaint": [("this is ridiculous",), ("the heater is broken again!!",), ("你们把我的箱子摔坏了",)],
    "urgent_follow_up": [("any update on my repair?",), ("怎么还没发货",)],
    "objection": [("that's a bit steep",), ("你们靠谱吗",)],
    "first_consultation": [("do you fix zips?",), ("hello",), ("好",)],
}


@pytest.mark.parametrize(("scenario", "said"), [(name, said) for name, rows in SCENARIOS.items() for said in rows])
def test_the_scenario_is_named(scenario, said):
    assert plan(*said).scenario == scenario


def test_the_last_look_up_decides_whether_nothing_was_found():
    empty, found = tool("find_slots", [], "empty"), tool("find_slots", [{"time": "9:00"}])
    assert plan("any slots?", evidence=[found, empty]).scenario == "tool_no_result"
    assert plan("any slots?", evidence=[empty, found]).scenario == "first_consultation"


@pytest.mark.parametrize(
    ("message", "at_risk", "high_intent"),
    [
        ("I was billed twice", True, False),
        ("fix it or I'm calling my lawyer", True, False),
        ("the charger caught fire", True, False),
        ("let me speak to a real person", True, False),
        ("再不处理我就打12315", True, False),
        ("用了你们的面霜过敏了", True, False),
        ("send me the contract, we're ready to sign", False, True),
        ("can you do a bulk price on 500?", False, True),
        ("定金怎么交", False, True),
        ("what is your refund policy?", False, False),
        ("not a complaint, just curious how it works", False, False),
        ("what happens if my card is stolen?", False, False),
        ("how do I sign up?", False, False),
        ("are you a real person?", False, False),
        ("万一被盗刷怎么办", False, False),
        ("人工费多少", False, False),
        ("需要交定金吗", False, False),
    ],
)
def test_risk_and_intent(message, at_risk, high_intent):
    planned = plan(message)
    assert (planned.at_risk, planned.high_intent) == (at_risk, high_intent)
    assert ("open risk" in planned.blocks) == (at_risk or high_intent)


@pytest.mark.parametrize(
    ("message", "at_risk"),
    [("A-1001", True), ("so how long will that take?", True), ("by the way, do you open on Sundays?", False)],
)
def test_risk_lasts_while_the_matter_does(message, at_risk):
    assert plan("you charged me twice", "Sorry. Which order?", message).at_risk is at_risk


def test_a_caller_can_raise_a_turn_but_not_lower_it():
    assert plan("price?", "It's $5.", "thanks", at_risk=True).scenario != "acknowledgement"
    assert plan("I'll sue you", at_risk=False).at_risk
