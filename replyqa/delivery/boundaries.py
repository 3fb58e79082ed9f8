"""Send boundaries: the limits that bind every text, whoever wrote it."""

from django.utils.translation import gettext as _

from replyqa.conversations.models import Conversation
from replyqa.core.errors import ServiceError
from replyqa.delivery.models import Channel


class BoundaryRefused(ServiceError):
    def __init__(self, boundary: str, message: str) -> None:
        super().__init__("send_boundary", message, details={"boundary": boundary})


def channel_of(conversation: Conversation) -> Channel:
    return conversation.agent.channels.get_or_create(kind=Channel.API, defaults={"name": "API"})[0]


def boundary_refusal(conversation: Conversation, text: str, channel: Channel | None = None) -> BoundaryRefused | None:
    """Why this text can't go to this conversation now, if it can't."""
    channel = channel or channel_of(conversation)
    restricted = channel.allow_list_on and not conversation.is_playground
    if restricted and conversation.contact.external_id not in channel.allow_list:
        return BoundaryRefused("allow_list", _("This contact is not on the channel's allow-list."))
    if channel.private_only and conversation.is_group:
        return BoundaryRefused("private_only", _("This channel sends to private chats only."))
    if len(text) > channel.max_characters:
        return BoundaryRefused("length", _("This channel takes at most %d characters.") % channel.max_characters)
    return None
