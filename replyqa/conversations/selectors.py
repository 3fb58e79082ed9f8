from typing import Any, NamedTuple

from django.db.models import QuerySet

from replyqa.agents.models import Agent, Provider
from replyqa.agents.selectors import agent_endpoint, provider_endpoint
from replyqa.conversations.models import Contact, Conversation, Message, OpenItem
from replyqa.core.prepared import prepared
from replyqa.llm import Endpoint

RECENT_MESSAGES = 40
OPEN_ITEMS = 30


def playground_keys() -> QuerySet[Conversation, Any]:
    """A subquery, to leave the playground out of a table that knows a conversation only by its key."""
    return Conversation.objects.filter(kind=Conversation.Kind.PLAYGROUND).values("pk")


class Said(NamedTuple):
    """As much of a message as a prompt or the gate needs. A turn reads dozens, and whole rows cost ten times more."""

    pk: int
    role: str
    text: str


def messages_recent(conversation_id: int) -> list[Said]:
    """The end of the conversation as the customer has it, oldest first."""
    return [Said(pk, Message.role_of(author), text) for pk, author, text in _newest_messages(conversation_id)[::-1]]


@prepared
def _newest_messages(conversation_id: int) -> QuerySet[Message, Any]:
    shown = Message.objects.filter(conversation=conversation_id, withdrawn=False)
    return shown.order_by("-pk").values_list("pk", "author", "text")[:RECENT_MESSAGES]


def customer_wrote_since(conversation: Conversation, message_id: int) -> bool:
    return conversation.messages.filter(author=Message.Author.CUSTOMER, pk__gt=message_id).exists()


def open_items_of(conversation: Conversation) -> list[OpenItem]:
    return _open_items(conversation.pk)


@prepared
def _open_items(conversation_id: int) -> QuerySet[OpenItem]:
    return OpenItem.objects.filter(conversation=conversation_id, closed_at=None).order_by("-pk")[:OPEN_ITEMS]


def follow_up_evidence(*, action: str, text: str) -> dict[str, Any]:
    """A promise that a person took on, as the gate reads it."""
    return {"kind": "action", "action": action, "name": "follow_up", "content": text}


def contact_endpoints(contact: Contact, agent: Agent) -> list[Endpoint]:
    """The providers for this contact's turns, in the order to try them. Empty when no model is set."""
    own = contact.provider
    if own is None and agent.parent_id:
        # An app's user sets a provider once, on the app's agent, for all the agents that the app made.
        own = Provider.objects.filter(contact__agent=agent.parent_id, contact__external_id=contact.external_id).first()
    endpoints = [provider_endpoint(own)] if own else []
    if (not endpoints or agent.provider_fallback) and (operators := agent_endpoint(agent)):
        endpoints.append(operators)
    return endpoints
