import pytest

from tests.gate.cases import case, flagged, result

FAILS = {
    "two marks": (case("hi", "Which day? How many guests?"), ["Which day", "How many guests"]),
    "two in one": (case("hi", "What date and time suit you?"), ["What date and time suit you"]),
    "a request": (case("hi", "Send me your name and postcode."), ["Send me your name and postcode"]),
    "a row": (case("hi", "Please share the breed, age and weight."), ["Please share the breed, age and weight"]),
    "a request and a question": (
        case("hi", "Tell me the model. Is it under warranty?"),
        ["Tell me the model", "Is it under warranty"],
    ),
    "a list": (
        case("hi", "Please provide:\n- your name\n- the serial"),
        ["Please provide:\n- your name\n- the serial"],
    ),
    "顿号": (case("你好", "麻烦提供姓名、电话。"), ["麻烦提供姓名、电话"]),
    "一句两问": (case("你好", "您几位，几点到？"), ["您几位", "几点到"]),
    "分别": (case("你好", "猫咪的品种和体重分别是多少？"), ["猫咪的品种和体重分别是多少"]),
}

PASSES = {
    "either or": case("hi", "Do you want it delivered, or will you collect it?"),
    "its choices": case("hi", "Which day suits you? Monday or Tuesday?"),
    "restated": case("hi", "Which plan do you want? Let me know which one."),
    "instructions": case("hi", "Tap Pay and enter your card. Which bank is it?"),
    "quoted": case("hi", 'Choose Yes when it asks "Are you sure?". Did that work?'),
    "a link": case("hi", "See https://example.com/a?b=1. Shall I book it?"),
    "a reason": case("hi", "Send me your order number so I can check and fix it."),
    "one photo": case("hi", "Please send a photo of the box and the label."),
    "a read-back": case("hi", "Please confirm: 2 people, Friday and 7 pm. Is that right?"),
    "a list of choices": case("hi", "Which would you like?\n- Oak\n- Pine"),
    "还是": case("你好", "您要自取，还是配送？"),
    "几月几号": case("你好", "您几月几号入住？"),
    "和": case("你好", "您和家人哪天到？"),
    "请问": case("你好", "请问，您的订单号是多少？"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("question_count", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("question_count", example).note == ""
