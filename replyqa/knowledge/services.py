from collections.abc import Sequence

from replyqa.agents.models import Agent
from replyqa.knowledge.models import Entry


def knowledge_typed_replace(*, agent: Agent, texts: Sequence[str]) -> None:
    """Make the entries that `knowledge_typed` returns equal to these."""
    agent.knowledge.all().delete()
    Entry.objects.bulk_create(Entry(agent=agent, text=text) for text in texts)
