"""Schemathesis makes requests from the schema. None may get a 500, or an answer that the schema doesn't describe.

FUZZ_EXAMPLES sets how many valid and how many invalid requests each operation gets.
"""

import os
from urllib.parse import urlsplit

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.core.control import SkipTest
from schemathesis.specs.openapi import checks

from audit.events import SYSTEM
from replyqa.net import guard
from replyqa.review.takeover import manual_send
from tests.support.factories import BAD, GOOD, drafted, make_agent, make_key, submit

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(autouse=True)
def _only_the_scripted_model(model, monkeypatch):
    """A made-up request may store a made-up address. Nothing looks it up or connects to it."""
    connect, scripted = guard.connect, urlsplit(model.base_url)

    async def resolve(host, port):
        raise OSError

    async def connect_to_the_model(address, port, timeout):
        if (address, port) != (scripted.hostname, scripted.port):
            raise ConnectionRefusedError
        return await connect(address, port, timeout)

    monkeypatch.setattr(guard, "resolve", resolve)
    monkeypatch.setattr(guard, "connect", connect_to_the_model)
    model.answer("ReplyDraft", drafted())
    model.answer("chat", GOOD)


def real_ids(agent):
    first = submit(agent, contact="ann", draft=GOOD)
    delivery = manual_send(conversation_id=first.conversation_id, text="Hello", actor=SYSTEM)
    turn = submit(agent, draft=BAD, judged={"category": "self_harm"})
    alert = turn.conversation.alerts.get()
    ids = {"turns": turn.uid, "drafts": turn.draft.uid, "outbox": delivery.uid, "alerts": alert.pk}
    return ids | {"conversations": "c-1", "contacts": "ann"}


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_request_breaks_the_server_or_the_schema(served, mode):
    agent = make_agent()
    ids, keys = real_ids(agent), [make_key(agent, role) for role in ("app", "reviewer")]
    statuses = set()

    def send(case):
        """With the first role that may, and a valid request to a real row."""
        if mode.is_positive and "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = str(ids.get(case.path.split("/")[3], case.path_parameters["id"]))
        for key in keys:
            response = case.call_and_validate(headers={"Authorization": f"Bearer {key}"}, checks=CHECKS)
            statuses.add(response.status_code)
            if response.status_code != 403:
                break

    seeded = settings(
        max_examples=EXAMPLES,
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    schema = schemathesis.openapi.from_url(f"{served}/api/schema/")
    schema.config.generation.update(with_security_parameters=False)
    for operation in schema.get_all_operations():
        try:
            seeded(given(operation.ok().as_strategy(generation_mode=mode))(send))()
        except (SkipTest, Unsatisfiable):
            assert mode.is_negative  # An operation with no input has no invalid request.

    assert {200, 400, 404} <= statuses
