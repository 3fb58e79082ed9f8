"""Deleting an agent that was only tried out."""

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from audit.models import QualityAudit
from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation
from replyqa.core.errors import Conflict
from safety.models import Assessment, Guardrail

DELETED = action("agent.deleted", _("Deleted an agent"))


@transaction.atomic
def agent_delete(*, agent: Agent, actor: Actor) -> None:
    """Its sample and playground conversations go with it. Real customers' are never lost to one click."""
    agent = Agent.objects.select_for_update().get(pk=agent.pk)
    if agent.conversations.filter(kind=Conversation.Kind.LIVE).exists():
        problem = gettext("This agent has talked to customers, so it is kept. To stop it, revoke its keys.")
        raise Conflict("agent_in_use", problem)
    if agent.children.exists():
        raise Conflict("agent_in_use", gettext("Delete the agents that this agent's app made first."))
    event_record(DELETED, actor=actor, target=agent, agent_key=agent.pk)
    key = agent.pk
    agent.delete()
    for keyed in (Assessment, QualityAudit, Guardrail):
        keyed.objects.filter(agent_key=key).delete()
