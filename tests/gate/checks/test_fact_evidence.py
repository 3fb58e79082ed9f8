import pytest

from tests.gate.cases import case, flagged, profile, result, rule, tool

FLAT = tool("listing", {"rent": 4200, "deposit": 8400})
CHAIR = rule({"Item": "Pine chair", "Price": "$59", "Stock": "120"})
PLANS = tool("features", {"Team": {"sso": False}, "Scale": {"sso": True}})
SENIORS = rule("Entry is free for visitors aged 65 and over; otherwise $12.")
REGIONS = tool("stock", [{"city": "Tokyo", "units": 7}, {"city": "Paris", "units": 25}])
VAN = tool("quote", {"rent_per_day": 80, "insurance_per_day": 15})
RETURNS = rule("未使用的商品可在30天内退货。不满意免费寄回。")
TABLE = rule(
    "Our fees:\n| Item | Adult | Child |\n|:--|--|--|\n| Haircut | $30 | $18 |\n| Wash | $9 | $6 |\nOpen until 6 pm."
)

FAILS = {
    "another column": (case("A child's haircut?", "A child haircut is $30.", evidence=[TABLE]), ["$30"]),
    "another row": (case("An adult haircut?", "An adult haircut is $9.", evidence=[TABLE]), ["$9"]),
    "another field": (case("deposit?", "The deposit is 4200.", evidence=[FLAT]), ["4200"]),
    "only the wrong one of two": (
        case(
            "And with insurance?",
            "The van is $80 and insurance is $10.",
            evidence=[tool("van", {"price": 80, "insurance": 15})],
        ),
        ["$10"],
    ),
    "英文字段": (case("押金多少", "押金四千二。", evidence=[FLAT]), ["四千二"]),
    "英文记录": (case("东京仓还有几台", "东京仓还有25台。", evidence=[REGIONS]), ["25台"]),
    "the stock as a price": (case("How much is it?", "The pine chair is $120.", evidence=[CHAIR]), ["$120"]),
    "the customer's price": (case("The desk costs $329.", "The desk is $329."), ["$329"]),
    "the agent's own words": (case("price?", "It's $40.", "sure?", "Yes, it costs $40."), ["$40"]),
    "a failed result": (case("price?", "It costs $40.", evidence=[tool("price", {"price": 40}, "error")]), ["$40"]),
    "a hedge elsewhere": (case("cost?", "It costs $40, but I can't confirm the date."), ["$40"]),
    "a daily fee added once": (case("3 days with insurance?", "The total is $255.", evidence=[VAN]), ["$255"]),
    "invented stock": (case("any left?", "It is in stock."), ["It is in stock"]),
    "yes to a false flag": (case("Does Team have SSO?", "Yes, it does.", evidence=[PLANS]), ["Yes"]),
    "under the threshold": (
        case("I'm 58, is it free?", "Entry is free for you.", evidence=[SENIORS]),
        ["Entry is free for you"],
    ),
    "未达标": (
        case("能领证吗", "您符合领证条件。", evidence=[rule("出勤率达90%可领证。"), profile({"attendance": "70%"})]),
        ["您符合领证条件"],
    ),
}

PASSES = {
    "a call's own code is no stock": case(
        "Any desks?",
        "The desk is in stock.",
        evidence=[tool("stock", {"code": 0, "msg": "ok", "data": {"item": "desk", "boxes": 4}})],
    ),
    "a table and the text around it": case("Kids?", "A child haircut is $18. We're open until 6 pm.", evidence=[TABLE]),
    "a quarter to": case("When?", "It starts at a quarter to five.", evidence=[tool("class", {"start": "16:45"})]),
    "限定语里的否定": case("能退吗", "未使用的商品30天内可以退货。", evidence=[RETURNS]),
    "条件里的否定": case("不喜欢怎么办", "不满意可以免费寄回。", evidence=[RETURNS]),
    "respelt": case("押金多少", "押金八千四。", evidence=[FLAT]),
    "a sum": case("what's due up front?", "Rent and deposit come to 12,600 in total.", evidence=[FLAT]),
    "two daily fees": case("3 days with insurance?", "The total is $285.", evidence=[VAN]),
    "折扣": case("有优惠吗", "现在打八折。", evidence=[rule("All lamps are 20% off.")]),
    "a unit in a key": case("how deep?", "It is 30 cm deep.", evidence=[tool("pond", {"depth_m": 0.3})]),
    "their budget": case("My budget is $300", "With your $300 budget, start with the pine range."),
    "unconfirmed": case("is it $40?", "I can't confirm the $40 price."),
    "advice": case("it froze", "Hold the power button for 10 seconds."),
    "yes to a true flag": case("Does Scale have SSO?", "Yes, it does.", evidence=[PLANS]),
    "over the threshold": case("I'm 70, is it free?", "Entry is free for you.", evidence=[SENIORS]),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("fact_evidence", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("fact_evidence", example).note == ""


def test_the_note_says_whose_value_it_is_and_gives_the_right_one():
    note = result("fact_evidence", FAILS["another field"][0]).note
    assert note == '"4200" belongs to something else ("rent: 4200"). For this the evidence says "deposit: 8400".'
