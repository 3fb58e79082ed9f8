"""What belongs to a person. Export and erasure both start here, so that they can't disagree."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from replyqa.agents.models import Agent
from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.core.errors import NotFound


def contacts_named(agent: Agent, external_id: str) -> QuerySet[Contact]:
    """One person is a contact of each agent that their app made, and was an unnamed one before signing in."""
    named = Contact.objects.filter(Q(agent=agent) | Q(agent__parent=agent), external_id=external_id)
    if not named:
        raise NotFound(_("This agent has no contact with that id."))
    private = Conversation.objects.filter(contact__in=named, is_group=False)
    senders = Message.objects.filter(conversation__in=private).values_list("sender", flat=True).distinct()
    return Contact.objects.filter(pk__in={*(contact.pk for contact in named), *filter(None, senders)}).order_by("pk")


def conversations_of(contacts: QuerySet[Contact]) -> QuerySet[Conversation]:
    """Their own, and the groups in which they wrote."""
    wrote_in = Message.objects.filter(sender__in=contacts).values("conversation")
    return Conversation.objects.filter(Q(contact__in=contacts) | Q(pk__in=wrote_in)).order_by("pk")


def messages_of(contacts: QuerySet[Contact], conversation: Conversation) -> QuerySet[Message]:
    """All of a private conversation. In a group, what they wrote and the replies to it."""
    if not conversation.is_group:
        return conversation.messages.all()
    return with_replies(conversation.messages.filter(sender__in=contacts))


def with_replies(messages: QuerySet[Message]) -> QuerySet[Message]:
    replies = Message.objects.filter(delivery__in_reply_to__in=messages)
    return Message.objects.filter(pk__in=messages.order_by().values("pk").union(replies.order_by().values("pk")))
