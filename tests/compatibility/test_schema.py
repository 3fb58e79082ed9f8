"""The API still serves programs written against `openapi.json`. After adding to the API, run `make snapshot-api`."""

import json
from pathlib import Path

import pytest

from tests.compatibility.breaks import breaking_changes

SNAPSHOT = Path(__file__).with_name("openapi.json")
TURN = "/api/v1/turns/"


def released():
    return json.loads(SNAPSHOT.read_text(encoding="utf-8"))


def body(document, part):
    operation = document["paths"][TURN]["post"]
    holder = operation["requestBody"] if part == "request" else operation["responses"]["200"]
    return document["components"]["schemas"][holder["content"]["application/json"]["schema"]["$ref"].split("/")[-1]]


def test_nothing_released_is_broken(client):
    assert list(breaking_changes(released(), client.get("/api/schema/?format=json").json())) == []


CHANGES = {
    "removed": lambda new: new["paths"].pop(TURN),
    "reply: removed": lambda new: body(new, "response")["properties"].pop("reply"),
    "draft: now required": lambda new: body(new, "request")["required"].append("draft"),
    "tighter maxLength": lambda new: body(new, "request")["properties"]["message"].update(maxLength=10),
    "wait: takes fewer types": lambda new: body(new, "request")["properties"]["wait"].update(type="string"),
    "id: may now have another type": lambda new: body(new, "response")["properties"]["id"].update(type="integer"),
    "outcome: may now be missing": lambda new: body(new, "response")["required"].remove("outcome"),
    "tenant: new and required": lambda new: (
        body(new, "request")["properties"].update(tenant={"type": "string"}),
        body(new, "request")["required"].append("tenant"),
    ),
}


@pytest.mark.parametrize("expected", CHANGES)
def test_a_break_is_noticed(expected):
    new = released()
    CHANGES[expected](new)
    assert any(expected in line for line in breaking_changes(released(), new))


def test_an_addition_is_no_break():
    new = released()
    for part in ("request", "response"):
        body(new, part)["properties"]["tenant"] = {"type": "string"}
    assert list(breaking_changes(released(), new)) == []
