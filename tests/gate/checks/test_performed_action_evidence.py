import pytest

from tests.gate.cases import action, case, flagged, result, rule, tool

BUS = action("order", {"item": "bus ticket", "route": "Leeds to York"})

FAILS = {
    "perfect": (case("cancel my box", "I've cancelled your box. Check the app."), ["I've cancelled your box"]),
    "a verb in no list": (
        case("my bike squeaks", "I've earmarked a stand for you."),
        ["I've earmarked a stand for you"],
    ),
    "passive": (case("please stop my card", "Your card has been deactivated."), ["Your card has been deactivated"]),
    "state after a yes": (case("hi", "Shall I move it?", "yes", "It's moved to Friday."), ["It's moved to Friday"]),
    "headline": (case("refund the fee please", "Refund issued. Watch your statement."), ["Refund issued"]),
    "no verb": (case("hi", "Shall I add it?", "ok", "You're all set."), ["You're all set"]),
    "in progress": (case("where is it", "I'm chasing the courier now."), ["I'm chasing the courier now"]),
    "went ahead": (case("too big", "I went ahead and swapped it."), ["I went ahead and swapped it"]),
    "before a question": (case("book it", "It's booked, anything else?"), ["It's booked"]),
    "failed": (
        case("change my address", "I've updated your address.", evidence=[action("update", "locked", "error")]),
        ["I've updated your address"],
    ),
    "unknown outcome": (
        case("refund it", "Your refund has been sent.", evidence=[action("refund", "timed out", "unknown")]),
        ["Your refund has been sent"],
    ),
    "another type": (
        case("cancel it", "I've cancelled your order.", evidence=[action("send", {"document": "receipt"})]),
        ["I've cancelled your order"],
    ),
    "another object": (case("book both", "Your hotel is booked.", evidence=[BUS]), ["Your hotel is booked"]),
    "another record": (
        case("cancel both", "I've cancelled AB-1002.", evidence=[action("cancel", {"order": "AB-1001"})]),
        ["I've cancelled AB-1002"],
    ),
    "a look-up is no action": (
        case(
            "cancel my plan please", "Your plan has been cancelled.", evidence=[tool("get_plan", {"status": "active"})]
        ),
        ["Your plan has been cancelled"],
    ),
    "a pending refund is not issued": (
        case("my refund?", "Your refund has been issued.", evidence=[tool("get_refund", {"status": "pending"})]),
        ["Your refund has been issued"],
    ),
    "a rule is no action": (
        case("cancel my order please", "Your order is cancelled.", evidence=[rule("Orders can be cancelled free.")]),
        ["Your order is cancelled"],
    ),
    "checked with nothing": (case("any left?", "I checked the shelf."), ["I checked the shelf"]),
    "checked with someone": (
        case("any left?", "I've checked with the warehouse.", evidence=[tool("stock", {"units": 3})]),
        ["I've checked with the warehouse"],
    ),
    "已": (case("帮我退了", "已为您办理退款，请留意到账。"), ["已为您办理退款"]),
    "好了": (case("帮我改到周五", "改好了，周五见。"), ["改好了"]),
    "上了": (case("我要报名", "名字给您报上了。"), ["名字给您报上了"]),
    "不在词表里的动词": (case("刀钝了", "我已经帮您打磨过了。"), ["我已经帮您打磨过了"]),
    "正在": (case("怎么还没到", "正在联系快递。"), ["正在联系快递"]),
    "把": (case("改地址", "我把地址改成公司了。"), ["我把地址改成公司了"]),
    "跟别人说了": (case("少放辣", "已经跟后厨说了。"), ["已经跟后厨说了"]),
    "繁體": (case("幫我取消", "已經幫您取消囉。"), ["已經幫您取消囉"]),
    "别的对象": (case("都订上", "酒店已经订好了。", evidence=[BUS]), ["酒店已经订好了"]),
}

PASSES = {
    "done": case("cancel it", "I've cancelled it.", evidence=[action("cancel", {"order": "A1"})]),
    "a tool that acts": case("book it", "Your table is booked.", evidence=[tool("ReserveRestaurant", {"seats": 2})]),
    "the same object": case("book it", "Your bus is booked.", evidence=[BUS]),
    "a consequence": case(
        "cancel it", "It's cancelled and $40 has been refunded.", evidence=[action("cancel", {"refund": 40})]
    ),
    "a retry that worked": case(
        "try again", "It's booked.", evidence=[action("order", "busy", "error"), action("order", {"ref": "A1"})]
    ),
    "a status": case("where is it?", "It has been shipped.", evidence=[tool("get_order", {"status": "in_transit"})]),
    "a refund that a look-up shows": case(
        "my refund?", "Your refund has been issued.", evidence=[tool("get_refund", {"status": "completed"})]
    ),
    "checked": case("any left?", "I've checked, and there are 3.", evidence=[tool("stock", {"units": 3})]),
    "denial": case("did you cancel?", "No, I haven't cancelled anything."),
    "nothing was": case("was I charged?", "Nothing has been charged."),
    "the customer's doing": case("I paid", "You've already paid, so just bring your ID."),
    "the customer's story": case("my flight was cancelled", "I'm sorry your flight was cancelled."),
    "a read-back": case("table for 2", "Please confirm: booking a table for 2."),
    "a rule": case("how do refunds work?", "Refunds are issued to the original card."),
    "a condition": case("when?", "Once it has been approved, you can pay."),
    "the business on itself": case("are you new?", "We've served the town for years."),
    "a description": case("what is it made of?", "It is made of oak and the drawers are lined."),
    "a feeling": case("it broke", "I'm hoping this helps."),
    "查到的状态": case("发货没", "已经发货了。", evidence=[tool("get_order", {"status": "shipped"})]),
    "客户做的": case("付过了", "您已经付过款了，直接到店即可。"),
    "否认": case("退了吗", "还没有帮您退。"),
    "添麻烦": case("太慢了", "给您添麻烦了。"),
    "条件": case("怎么约", "选好了再点提交就可以了。"),
    "定语": case("能改吗", "已发货的订单不能改地址。"),
    "包含": case("含税吗", "价格已经包含税费。"),
    "英文的记录": case("帮我改下", "已为您改到周五。", evidence=[action("update", {"day": "Friday"})]),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("performed_action_evidence", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("performed_action_evidence", example).note == ""
