"""Send boundaries: the limits that bind every text, whoever wrote it."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from replyqa.agents.models import Agent
from replyqa.conversations.models import Contact, Conversation
from replyqa.conversations.services import is_channel_id
from replyqa.core.prepared import first, prepared
from replyqa.delivery.errors import BoundaryRefused
from replyqa.delivery.models import Channel
from replyqa.delivery.senders import sender_of

__all__ = ["BoundaryRefused", "api_channel", "boundary_refusal", "channel_of", "is_allowed", "standing_refusal"]


def api_channel(agent: Agent) -> Channel:
    if channel := first(_api_channels(agent.pk)):
        channel.agent = agent
        return channel
    return agent.channels.get_or_create(kind=Channel.API, defaults={"name": "API"})[0]


@prepared
def _api_channels(agent_id: int) -> QuerySet[Channel]:
    return Channel.objects.filter(agent=agent_id, kind=Channel.API)


def channel_of(conversation: Conversation) -> Channel:
    if is_channel_id(conversation.external_id):
        return Channel.objects.get(routes__conversation=conversation)
    return api_channel(conversation.agent)


def is_allowed(channel: Channel, contact: Contact) -> bool:
    return not channel.allow_list_on or contact.external_id.removeprefix(channel.prefix) in channel.allow_list


def boundary_refusal(conversation: Conversation, text: str, channel: Channel | None = None) -> BoundaryRefused | None:
    """Why this text can't go to this conversation now, if it can't."""
    channel = channel or channel_of(conversation)
    if refusal := standing_refusal(conversation, channel):
        return refusal
    if len(text) > channel.max_characters:
        return BoundaryRefused("length", _("This channel takes at most %d characters.") % channel.max_characters)
    return sender_of(channel).refusal(conversation, text)


def standing_refusal(conversation: Conversation, channel: Channel) -> BoundaryRefused | None:
    """Why no text at all can go there. An operator can change these while a delivery waits, so each attempt asks."""
    if not channel.enabled:
        return BoundaryRefused("switched_off", _("This channel is switched off."))
    if not conversation.is_playground and not is_allowed(channel, conversation.contact):
        return BoundaryRefused("allow_list", _("This contact is not on the channel's allow-list."))
    if channel.private_only and conversation.is_group:
        return BoundaryRefused("private_only", _("This channel sends to private chats only."))
    return None
