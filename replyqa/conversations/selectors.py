from typing import Any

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


def messages_recent(conversation: Conversation) -> list[Message]:
    """The end of the conversation as the customer has it, oldest first."""
    messages = _newest_messages(conversation.pk)[::-1]
    for message in messages:
        message.conversation = conversation
    return messages


@prepared
def _newest_messages(conversation_id: int) -> QuerySet[Message]:
    return Message.objects.filter(conversation=conversation_id, withdrawn=False).order_by("-pk")[:RECENT_MESSAGES]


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
