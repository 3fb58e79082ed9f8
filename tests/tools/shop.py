"""A shop with a look-up and an action, and what its model says."""

from replyqa.tools.models import ToolCall as Call
from tests.support.factories import drafted, make_agent, submit
from tests.support.model_server import ToolCall

ASKS_STOCK = "Is the oak desk in stock?"
ASKS_REFUND = "Please refund order A1001."
IN_STOCK = "Yes, 4 oak desks are in stock."
REFUNDED = "I have refunded order A1001."
NOT_REFUNDED = "I couldn't refund order A1001."
UNCONFIRMED = "I can't confirm the refund for order A1001 yet."

LOOK_UP = ToolCall("stock", {"item": "oak desk"})
REFUND = ToolCall("refund_order", {"order": "A1001"})
REFUND_REWORDED = ToolCall("refund_order", {"order": "A1001", "reason": "They asked."})
STOCK_RESULT = {"item": "oak desk", "units": 4}
REFUND_RESULT = {"order": "A1001", "refunded": True}


def stock_tool(server, **changes):
    return {
        "name": "stock",
        "description": "How many of an item are in stock.",
        "method": "GET",
        "url": f"{server.url}/stock",
        "parameters": {"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]},
    } | changes


def refund_tool(server, **changes):
    properties = {"order": {"type": "string"}, "reason": {"type": "string"}}
    return {
        "name": "refund_order",
        "description": "Refund one of the customer's orders.",
        "action": "refund",
        "url": f"{server.url}/refund",
        "parameters": {"type": "object", "properties": properties, "required": ["order"]},
    } | changes


def make_shop(server, *, stock=(), refund=(), **settings):
    tools = [stock_tool(server, **dict(stock)), refund_tool(server, **dict(refund))]
    return make_agent(**{"mode": "autopilot", "profile": "facts", "tools": tools} | settings)


def says(text, **options):
    """The model's reply, given as a function call among the tools."""
    return ToolCall("ReplyDraft", drafted(text, **options))


def ask(agent, message=ASKS_REFUND, **options):
    return submit(agent, message, **{"contact": "u-7", "evidence": []} | options)


def recorded():
    return list(Call.objects.order_by("pk").values_list("status", "reason"))


def told(model):
    """What the model was last told of its calls."""
    return [one["content"] for one in model.calls("chat")[-1]["messages"] if one["role"] == "tool"]
