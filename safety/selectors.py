from django.db.models import Q

from safety.models import Guardrail


def guardrails_for(agent_key: int | None) -> list[str]:
    """The active rules of this agent and those for every agent, oldest first."""
    rules = Guardrail.objects.filter(Q(agent_key=agent_key) | Q(agent_key=None), is_active=True)
    return list(rules.values_list("text", flat=True))
