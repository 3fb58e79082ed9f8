"""Every route of the API against every role, no key, a revoked key and another agent's key."""

import re

import pytest
from django.urls import get_resolver
from rest_framework.test import APIClient

from audit.events import SYSTEM
from replyqa.agents.keys import key_revoke
from replyqa.agents.models import ApiKey
from replyqa.configuration.app_agents import app_agent_save
from replyqa.review.takeover import manual_send
from tests.support.factories import GOOD, api_client, make_agent, submit

pytestmark = pytest.mark.django_db

BOTS, REVIEWERS, READERS = {"bot", "app"}, {"reviewer"}, {"reviewer", "analyst"}
APPS, EVERYONE = {"app"}, BOTS | READERS

# The route with a row of `world` in place of its id, and who may call it.
ROUTES = {
    "POST /api/v1/turns/": BOTS,
    "GET /api/v1/turns/{turn}/": BOTS,
    "POST /api/v1/checks/": EVERYONE,
    "GET /api/v1/outbox/": BOTS,
    "POST /api/v1/outbox/{delivery}/ack/": BOTS,
    "GET /api/v1/drafts/": REVIEWERS,
    "GET /api/v1/drafts/{draft}/": REVIEWERS,
    "POST /api/v1/drafts/{draft}/approve/": REVIEWERS,
    "POST /api/v1/drafts/{draft}/reject/": REVIEWERS,
    "POST /api/v1/drafts/{draft}/regenerate/": REVIEWERS,
    "GET /api/v1/alerts/": READERS,
    "POST /api/v1/alerts/{alert}/close/": REVIEWERS,
    "GET /api/v1/conversations/": READERS,
    "GET /api/v1/conversations/{conversation}/": READERS,
    "POST /api/v1/conversations/{conversation}/send/": REVIEWERS,
    "POST /api/v1/conversations/{conversation}/take-over/": REVIEWERS,
    "POST /api/v1/conversations/{conversation}/hand-back/": REVIEWERS,
    "GET /api/v1/messages/": READERS,
    "GET /api/v1/audits/": READERS,
    "GET /api/v1/memories/": READERS | APPS,
    "GET /api/v1/memories/{memory}/": READERS | APPS,
    "PATCH /api/v1/memories/{memory}/": REVIEWERS | APPS,
    "DELETE /api/v1/memories/{memory}/": REVIEWERS | APPS,
    "GET /api/v1/tool-calls/": READERS,
    "GET /api/v1/tool-calls/{tool_call}/": READERS,
    "POST /api/v1/tool-calls/{tool_call}/approve/": REVIEWERS,
    "POST /api/v1/tool-calls/{tool_call}/refuse/": REVIEWERS,
    "POST /api/v1/tool-calls/{tool_call}/settle/": REVIEWERS,
    "GET /api/v1/agents/{apps_agent}/": APPS,
    "PUT /api/v1/agents/{apps_agent}/": APPS,
    "PUT /api/v1/contacts/{contact}/provider/": APPS,
    "DELETE /api/v1/contacts/{contact}/provider/": APPS,
    "GET /api/v1/contacts/{contact}/export/": REVIEWERS | APPS,
    "DELETE /api/v1/contacts/{contact}/": REVIEWERS | APPS,
    "GET /api/v1/counts/": READERS | APPS,
    "POST /v1/chat/completions": BOTS,
    "GET /v1/models": BOTS,
}
# These take an id that need not exist yet. Slugs are shared, and each agent has contacts of its own.
TO_ANOTHER_AGENT = {
    "PUT /api/v1/agents/{apps_agent}/": 409,
    "PUT /api/v1/contacts/{contact}/provider/": 400,
    "DELETE /api/v1/contacts/{contact}/provider/": 204,
}


@pytest.fixture
def world():
    agent = make_agent()
    first = submit(agent, contact="ann", draft=GOOD)
    delivery = manual_send(conversation_id=first.conversation_id, text="Hello", actor=SYSTEM)
    turn = submit(agent, draft=GOOD, judged={"category": "self_harm"})
    rows = {
        "turn": turn.uid,
        "draft": turn.draft.uid,
        "delivery": delivery.uid,
        "alert": turn.conversation.alerts.get().pk,
        "conversation": "c-1",
        "contact": "ann",
        "memory": first.message.memories.create(contact=first.message.sender, text="Skis", quote="I ski").pk,
        "tool_call": turn.message.tool_calls.create(
            agent=agent, conversation=turn.conversation, contact=turn.conversation.contact, name="stock", status="ok"
        ).uid,
        "apps_agent": app_agent_save(parent=agent, slug="mia", document={}, actor=SYSTEM)[0].slug,
    }
    return agent, rows


def call(client, route, rows):
    method, path = route.format(**rows).split()
    return client.generic(method, path, "{}", "application/json")


def routes_served(patterns, prefix="/"):
    for pattern in patterns:
        path = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes_served(pattern.url_patterns, path)
        elif path.startswith(("/api/v1/", "/v1/")):
            methods = [
                name for name in ("get", "post", "put", "patch", "delete") if hasattr(pattern.callback.cls, name)
            ]
            yield from (f"{method.upper()} {re.sub('<.*?>', '{}', path)}" for method in methods)


def test_the_table_has_every_route():
    assert set(routes_served(get_resolver().url_patterns)) == {re.sub("{.*?}", "{}", route) for route in ROUTES}


@pytest.mark.parametrize(("route", "allowed"), ROUTES.items(), ids=ROUTES)
def test_a_route_opens_only_to_its_roles_and_its_agent(world, route, allowed):
    agent, rows = world
    other = make_agent("other")
    revoked = api_client(agent, min(allowed))
    key_revoke(key=ApiKey.objects.get(), actor=SYSTEM)
    assert [call(client, route, rows).status_code for client in (APIClient(), revoked)] == [401, 401]

    for role in allowed:
        response = call(api_client(other, role), route, rows)
        if "{" in route:
            assert response.status_code == TO_ANOTHER_AGENT.get(route, 404)
        elif route.startswith("GET /api/"):
            assert response.json()["results"] == []
    for role in EVERYONE - allowed:
        assert call(api_client(agent, role), route, rows).status_code == 403
    assert call(api_client(agent, min(allowed)), route, rows).status_code in {200, 202, 204, 400, 409, 422}
    assert all(call(api_client(agent, role), route, rows).status_code != 403 for role in allowed)
