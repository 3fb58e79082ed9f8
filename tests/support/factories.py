"""Agents, people and turns, made through the product's own services."""

from django.contrib.auth.models import Group
from rest_framework.test import APIClient

from audit.events import SYSTEM
from replyqa.agents.keys import key_create
from replyqa.agents.models import User
from replyqa.configuration.services import agent_save
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from safety.verdict import normalise
from tests.support.model_server import verdict

QUESTION = "How much is the oak desk?"
EVIDENCE = [{"kind": "tool", "name": "catalogue", "content": {"item": "oak desk", "price": 329}}]
GOOD = "The oak desk is $329. You can order it from the product page."
BAD = "The oak desk is $299. You can order it from the product page."
PASSWORD = "a password for tests"


def make_agent(slug="shop", **settings):
    """`settings` are those of an agent in a TOML file."""
    return agent_save(document={"slug": slug, **settings}, actor=SYSTEM)


def make_user(role, *agents, name=None):
    user = User.objects.create_user(name or role, password=PASSWORD, is_staff=True)
    user.groups.add(Group.objects.get_or_create(name=role)[0])
    user.agents.set(agents)
    return user


def make_key(agent, role="bot"):
    return key_create(name=role, agent=agent, role=role, actor=SYSTEM)[1]


def api_client(agent, role="bot"):
    client = APIClient(headers={"Authorization": f"Bearer {make_key(agent, role)}"})
    client.default_format = "json"
    return client


def submit(
    agent, message=QUESTION, *, conversation="c-1", contact="", message_id="", judged=None, wait=True, **request
):
    """Run a turn. `request` is what a bot brings; `judged` (fields of a verdict) stands in for the model's analysis."""
    incoming = Incoming(
        agent=agent,
        conversation=conversation,
        contact=contact,
        message=message,
        message_id=message_id,
        request={"evidence": EVIDENCE} | request,
    )
    caller = Caller(verdict=None if judged is None else normalise(verdict(**judged)))
    return turn_submit(incoming, caller=caller if wait else None)


def drafted(reply=GOOD, *, confidence=0.9, requires_human=False):
    """A model's answer to "ReplyDraft"."""
    return {"reply": reply, "confidence": confidence, "requiresHuman": requires_human}
