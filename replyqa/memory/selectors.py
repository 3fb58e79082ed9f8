from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet

from replyqa.conversations.models import Conversation, Message, OpenItem
from replyqa.core.prepared import first, prepared
from replyqa.knowledge.terms import HINT, terms_of
from replyqa.memory.models import Memory, Summary

FACTS_PER_TURN = 20
COMPARED_CHARACTERS = 1000


class Known(NamedTuple):
    """As much of a memory as a prompt needs."""

    pk: int
    kind: str
    field: str
    text: str
    quote: str


@dataclass(frozen=True)
class ProfileFact:
    field: str
    value: str
    quote: str


@dataclass(frozen=True)
class Recall:
    """What is remembered for one turn. Each list has the most important first."""

    boundaries: Sequence[str] = ()
    profile: Sequence[ProfileFact] = ()
    memories: Sequence[str] = ()
    summary: str = ""


def recall(message: Message, *, with_summary: bool = True) -> Recall:
    """What the agent remembers of this message's sender. One query, and one more for the summary."""
    conversation = message.conversation
    if message.sender_id is None:
        return Recall()
    known = memories_known(message.sender_id, conversation)
    facts = [one.text for one in known if one.kind == Memory.Kind.FACT]
    summary = summary_of(conversation) if with_summary and not conversation.is_group else None
    return Recall(
        boundaries=[one.text for one in known if one.kind == Memory.Kind.BOUNDARY],
        profile=[ProfileFact(one.field, one.text, one.quote) for one in known if one.kind == Memory.Kind.PROFILE],
        memories=most_relevant(facts, message.text)[:FACTS_PER_TURN],
        summary=summary.text if summary else "",
    )


def memories_known(contact_id: int, conversation: Conversation) -> list[Known]:
    if confined_to(conversation):
        return list(map(Known._make, memories_of(contact_id, conversation).values_list(*Known._fields)))
    return list(map(Known._make, _unconfined(contact_id)))


@prepared
def _unconfined(contact_id: int) -> QuerySet[Memory, Any]:
    return memories_of(contact_id, Conversation()).values_list(*Known._fields)


def summary_of(conversation: Conversation) -> Summary | None:
    return first(_summaries(conversation.pk))


@prepared
def _summaries(conversation_id: int) -> QuerySet[Summary]:
    return Summary.objects.filter(conversation=conversation_id)


def memories_of(contact_id: int, conversation: Conversation) -> QuerySet[Memory]:
    """The contact's memories that may be used in this conversation, newest first."""
    return Memory.objects.filter(contact=contact_id, only_in=confined_to(conversation)).order_by("-stated_at", "-pk")


def confined_to(conversation: Conversation) -> Conversation | None:
    """Others read a group's replies, and the playground is make-believe: no memory passes into or out of either."""
    return conversation if conversation.is_group or conversation.is_playground else None


def open_items_extracted(conversation_id: int) -> QuerySet[OpenItem]:
    """Those that are memory's to close. A to-do that a person took on is that person's."""
    return OpenItem.objects.filter(conversation=conversation_id, closed_at=None, taken_on_by="", action="").order_by(
        "-pk"
    )


def most_relevant(texts: Sequence[str], to: str) -> list[str]:
    """First those that share the most words with `to`. The rest keep their order."""
    if len(texts) < 2:
        return list(texts)
    wanted = {term for term, weight in terms_of(to[:COMPARED_CHARACTERS]).items() if weight > HINT}
    return sorted(texts, key=lambda text: -len(wanted & terms_of(text).keys()))
