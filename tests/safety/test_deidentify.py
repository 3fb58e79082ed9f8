import pytest

from safety.deidentify import find, mask

MASKED = {
    "我的手机13812345678，谢谢": "我的手机[phone]，谢谢",
    "打１３８１２３４５６７８找我": "打[phone]找我",
    "+86 138-1234-5678": "[phone]",
    "幺三八一二三四五六七八": "[phone]",
    "座机010-12345678": "座机[phone]",
    "电话：2345 6789": "电话：[phone]",
    "Call (415) 555-0123.": "Call [phone].",
    "I'm on +44 7700 900123": "I'm on [phone]",
    "邮箱li.wei+shop@example.com。": "邮箱[email]。",
    "身份证11010519491231002X": "身份证[id_number]",
    "HKID A123456(3)": "HKID [id_number]",
    "SSN 123-45-6789": "SSN [id_number]",
    "护照号E12345678": "护照号[id_number]",
    "Charge 4111 1111 1111 1111 12/29": "Charge [card] 12/29",
    "卡号6222020200112233445": "卡号[card]",
    "微信号是：xiao_yu88": "微信号是：[wechat]",
    "My WeChat ID is littlerain": "My WeChat ID is [wechat]",
    "QQ 123456789": "QQ [account]",
    "验证码是482913": "验证码是[token]",
    "my password is hunter2!": "my password is [token]",
    "Use sk-abcdefghijkl1234 please": "Use [token] please",
    "a@example.com or 13812345678": "[email] or [phone]",
}
UNCHANGED = [
    "预算25000元，2026-03-15之前到货",
    "It costs $1,299.00 for 3 desks at 10:30",
    "订单号20260315000123",
    "Order 4111 1111 1111 1112",
    "可以微信支付吗",
    "Do you take WeChat Pay?",
    "I forgot my password again",
    "call me on 2026-03-15",
    "",
]


@pytest.mark.parametrize(("text", "masked"), MASKED.items())
def test_identifiers_are_masked_once(text, masked):
    assert mask(text) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize("text", UNCHANGED)
def test_prices_dates_and_orders_are_left_alone(text):
    assert mask(text) == text


def test_offsets_point_into_the_original():
    text = "😀电话　１３８１２３４５６７８。"
    assert [text[found.start : found.end] for found in find(text)] == ["１３８１２３４５６７８"]
