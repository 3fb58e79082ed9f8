from collections.abc import Sequence
from typing import Any

import numpy
from django.db.models import QuerySet
from django.utils import timezone

from replyqa.agents.models import Agent
from replyqa.core.prepared import first, prepared
from replyqa.knowledge.embedding import cosines_to
from replyqa.knowledge.index import Index, index_of
from replyqa.knowledge.models import Edition
from replyqa.knowledge.ranking import Mask, entries_chosen

# This much fits in any prompt. Giving all of it can't miss an entry for its wording or its language.
FEW_ENTRIES, FEW_CHARACTERS = 20, 3000
SHORT_MESSAGE_BYTES = 24


def knowledge_search(agent: Agent, *, queries: Sequence[str], draft: str = "") -> list[dict[str, Any]]:
    """The turn's knowledge as gate evidence, the most relevant first. `queries` are recent messages, newest first.

    It may call the provider for an embedding, so keep no transaction open.
    """
    stamp = first(_stamps(agent.pk))
    if stamp is None:
        return []
    index = index_of(agent.pk, stamp)
    live = index.expiry > timezone.now().timestamp()
    if not live.any():
        return []
    if _are_few(index, live):
        always, cosines = live, None
    else:
        # Importing a long price list must not hide the handful of rules that were typed in before it.
        typed = live & index.typed
        always, cosines = typed & _are_few(index, typed), cosines_to(_question(queries), agent, index)
    chosen = entries_chosen(index, live, queries, draft, cosines)
    return [index.evidence(position) for position in dict.fromkeys([*chosen, *numpy.flatnonzero(always).tolist()])]


def knowledge_typed(agent: Agent) -> list[str]:
    """The entries that belong in the agent's settings document.

    Those that expire stay out: the document has no dates, so loading it would make them last for ever.
    """
    return list(agent.knowledge.filter(source=None, expires_at=None).order_by("pk").values_list("text", flat=True))


def _are_few(index: Index, among: Mask) -> bool:
    return bool(among.sum() <= FEW_ENTRIES and index.characters[among].sum() <= FEW_CHARACTERS)


def _question(queries: Sequence[str]) -> str:
    """A message as short as "多少钱？" means nothing without the one before it."""
    is_short = bool(queries) and len(queries[0].encode()) <= SHORT_MESSAGE_BYTES
    return "\n".join(queries[: 2 if is_short else 1])


@prepared
def _stamps(agent_id: int) -> QuerySet[Edition, Any]:
    return Edition.objects.filter(agent=agent_id).values_list("stamp", flat=True)
