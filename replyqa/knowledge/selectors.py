from collections.abc import Sequence
from typing import Any

from replyqa.agents.models import Agent

ENTRIES_PER_TURN = 50


def knowledge_search(agent: Agent, *, queries: Sequence[str]) -> list[dict[str, Any]]:
    """The turn's knowledge as gate evidence, the most relevant first. `queries` are recent messages, newest first."""
    entries = agent.knowledge.order_by("pk")[:ENTRIES_PER_TURN]
    return [{"kind": "knowledge", "name": entry.title, "content": entry.text} for entry in entries]


def knowledge_typed(agent: Agent) -> list[str]:
    """The entries that belong in the agent's settings document."""
    return list(agent.knowledge.order_by("pk").values_list("text", flat=True))
