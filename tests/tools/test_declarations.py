import pytest

from audit import gate
from audit.events import SYSTEM
from replyqa.configuration.files import settings_dump, settings_load
from replyqa.configuration.services import agent_version_restore
from replyqa.core.errors import InvalidInput
from replyqa.tools.headers import headers_of
from replyqa.tools.models import ActionType
from tests.support.factories import make_agent

pytestmark = pytest.mark.django_db

FILE = """
[[agent]]
slug = "shop"
handoff = true

[[agent.tools]]
name = "refund_order"
description = "退款。"
action = "refund"
needs_approval = true
url = "https://shop.example/orders/{order}/refund"
headers_env = { Authorization = "SHOP_TOKEN" }
parameters = { type = "object", required = ["order"], properties = { order = { type = "string" } } }

[[agent.tools]]
name = "stock"
description = "Stock."
url = "https://shop.example/stock"
parameters = '{"type": "object", "properties": {"size": {"enum": ["S", null]}}}'
"""
TOOL = {"name": "stock", "description": "Stock.", "url": "https://shop.example/stock"}


@pytest.fixture
def agent(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "Bearer sk-9f8e7d6c\n")
    return settings_load(text=FILE, actor=SYSTEM)[0]


def schema(**properties):
    return {"parameters": {"type": "object", "properties": properties}}


def test_every_type_of_action_is_the_gates():
    assert set(ActionType.values) == {"", *gate.ACTIONS}


def test_a_dump_has_no_secret_and_loads_back_as_no_change(agent):
    dumped = settings_dump()
    assert "refund_order" in dumped
    assert not any(word in dumped for word in ("9f8e7d6c", "sealed", "SHOP_TOKEN"))
    assert settings_load(text=dumped, actor=SYSTEM)[0].version == 1
    refund, stock = agent.tools.all()
    assert headers_of(refund) == {"Authorization": "Bearer sk-9f8e7d6c"}
    assert stock.parameters["properties"]["size"]["enum"] == ["S", None]


def test_a_change_of_tools_is_a_version_that_can_be_restored(agent):
    assert make_agent(name="Renamed").tools.count() == 2
    assert [tool.name for tool in make_agent(tools=[TOOL]).tools.all()] == ["stock"]
    restored = agent_version_restore(version=agent.versions.get(number=1), actor=SYSTEM)
    assert restored.version == 4
    assert [(tool.name, tool.needs_approval) for tool in restored.tools.all()] == [
        ("refund_order", True),
        ("stock", False),
    ]


FAULTS = {
    "a name with spaces": ({"name": "look up"}, "name"),
    "a built-in's name": ({"name": "handoff"}, "name"),
    "no such action": ({"action": "pay"}, "action"),
    "a misspelt guard": ({"need_approval": True}, "need_approval"),
    "approval of a look-up": ({"needs_approval": True}, "needs_approval"),
    "not an object": ({"parameters": {"type": "string"}}, "parameters"),
    "not JSON": ({"parameters": "{type: object}"}, "parameters"),
    "not a schema": (schema(item={"type": "text"}), "parameters"),
    "a broken pattern": (schema(item={"pattern": "("}), "parameters"),
    "a reference to nowhere": (schema(item={"$ref": "#/$defs/item"}), "parameters"),
    "a reference to another file": (schema(item={"$ref": "item.json"}), "parameters"),
    "the contact from the model": (schema(contact_id={}), "parameters"),
    "not HTTP": ({"url": "ftp://shop.example/"}, "url"),
    "a password in the address": ({"url": "https://me:pw@shop.example/"}, "url"),
    "a host from the model": ({"url": "https://{contact_id}.example/"}, "url"),
    "a placeholder that may be missing": ({"url": "https://shop.example/{item}", **schema(item={})}, "url"),
    "an argument over the contact": ({"url": "https://shop.example/?for={contact_id}", **schema(**{"for": {}})}, "url"),
    "a secret in place of its variable": ({"headers_env": {"X-Key": "sk-9f8e7d6c"}}, "headers_env"),
    "a header of ours": ({"headers_env": {"ReplyQA-Contact": "REPLYQA_HOME"}}, "headers_env"),
}


@pytest.mark.parametrize(("change", "field"), FAULTS.values(), ids=FAULTS)
def test_a_bad_declaration_is_refused_by_its_field(change, field):
    with pytest.raises(InvalidInput) as refused:
        make_agent(tools=[TOOL | change])
    assert refused.value.field == f"tools[0].{field}"
    assert "9f8e7d6c" not in refused.value.message


def test_two_tools_cannot_share_a_name():
    with pytest.raises(InvalidInput, match="same name"):
        make_agent(tools=[TOOL, TOOL])
