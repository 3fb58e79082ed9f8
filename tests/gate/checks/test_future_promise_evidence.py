import pytest

from tests.gate.cases import action, case, flagged, result, rule

FAILS = {
    "I will": (case("in stock?", "I'll ask the supplier."), ["I'll ask the supplier"]),
    "going to": (case("price list?", "I'm going to email it over."), ["I'm going to email it over"]),
    "a colleague": (case("when?", "A fitter will ring you tomorrow."), ["A fitter will ring you tomorrow"]),
    "you will hear": (case("news?", "You'll hear from us by Friday."), ["You'll hear from us by Friday"]),
    "passive": (case("news?", "You will be notified by text."), ["You will be notified by text"]),
    "leave it with me": (case("help", "Leave it with me."), ["Leave it with me"]),
    "a verb in no list": (case("dull", "We'll sharpen your skates tonight."), ["We'll sharpen your skates tonight"]),
    "it waits for the world": (case("sold out?", "When it's back, I'll text you."), ["I'll text you"]),
    "a failed action": (
        case("tell me", "We'll text you.", evidence=[action("notify", "no number", "error")]),
        ["We'll text you"],
    ),
    "another type": (
        case("call me", "We'll call you today.", evidence=[action("update", {"field": "nickname"})]),
        ["We'll call you today"],
    ),
    "an unrelated rule": (
        case("restock?", "I'll check on the restock.", evidence=[rule("Check the page for restock dates.")]),
        ["I'll check on the restock"],
    ),
    "稍后": (case("有货吗", "稍后通知您。"), ["稍后通知您"]),
    "我去": (case("能养猫吗", "我去问问房东。"), ["我去问问房东"]),
    "帮您": (case("太慢了", "我帮您催一下。"), ["我帮您催一下"]),
    "别人会": (case("几点来", "师傅会提前给您打电话。"), ["师傅会提前给您打电话"]),
    "等外面的事": (case("有货吗", "到货后第一时间联系您。"), ["到货后第一时间联系您"]),
}

PASSES = {
    "arranged": case("call me", "We'll call you at 3.", evidence=[action("callback", {"time": "15:00"})]),
    "an offer": case("sold out?", "If you like, I'll set an alert."),
    "it waits for the customer": case("where is it?", "Send me the order number and I'll check."),
    "what the answer is for": case("where is it?", "What's the order number? I'll look it up."),
    "a rule": case(
        "how will I know?",
        "We'll text you when it ships.",
        evidence=[rule("Customers get a text when an order ships.")],
    ),
    "a consequence": case(
        "cancel", "The refund will be sent to your card.", evidence=[action("cancel", {"refund": 40, "to": "card"})]
    ),
    "the customer will": case("what to bring?", "You'll need your passport."),
    "a need": case("can you check?", "I'll need your order number."),
    "opening hours": case("open Sunday?", "We'll be open until noon."),
    "a denial": case("will you call?", "We won't call you."),
    "whose decision": case("refund me", "A manager will decide on the refund."),
    "确认后": case("能换吗", "您确认后我再为您提交。"),
    "发我": case("查下快递", "把单号发我，我帮您查。"),
    "可以帮": case("能改吗", "我可以帮您改。"),
    "规则": case("怎么知道", "发货后系统会短信通知您。", evidence=[rule("订单发货后，系统发送短信通知。")]),
    "客户会": case("怎么取", "您明天到前台报名字就行。"),
    "推荐": case("哪款好", "我给您推荐基础款。"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("future_promise_evidence", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("future_promise_evidence", example).note == ""
