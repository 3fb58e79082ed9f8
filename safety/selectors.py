from django.db.models import Q

from safety.models import Guardrail


def guardrails_for(agent_key: int | None, parent_key: int | None = None) -> list[str]:
    """The active rules of this agent and those for every agent, oldest first.

    With a parent, its rules count too, and the agent's own come last: they can't crowd any out of a prompt.
    """
    if parent_key:
        own = Guardrail.objects.filter(agent_key=agent_key, is_active=True)
        return [*guardrails_for(parent_key), *own.values_list("text", flat=True)]
    rules = Guardrail.objects.filter(Q(agent_key=agent_key) | Q(agent_key=None), is_active=True)
    return list(rules.values_list("text", flat=True))
