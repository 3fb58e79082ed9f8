"""Trying an agent out. The whole turn runs, but nothing is queued, alerted or delivered."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID, uuid5

from django.db.models import QuerySet

from replyqa.agents.models import Agent, User
from replyqa.conversations.models import Conversation
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.pipeline.models import Turn

# No id that the API takes has a slash, so a bot can never write into a playground chat.
PREFIX = "playground/"


def playground_chats(user: User) -> QuerySet[Conversation]:
    return Conversation.objects.filter(kind=Conversation.Kind.PLAYGROUND, external_id__startswith=f"{PREFIX}{user.pk}/")


def playground_say(
    *,
    agent: Agent,
    user: User,
    chat: Conversation | None,
    token: UUID,
    message: str,
    stage: str,
    request: Mapping[str, Any],
) -> Turn:
    """`token` is the form's, and names a new chat. Sending the same form twice runs one turn."""
    name = chat.external_id if chat else f"{PREFIX}{user.pk}/{token.hex}"
    incoming = Incoming(
        agent=agent,
        conversation=name,
        contact=name,
        message=message,
        message_id=uuid5(token, repr((message, stage, request))).hex,
        stage=stage,
        kind=Conversation.Kind.PLAYGROUND,
        request=request,
    )
    return turn_submit(incoming, caller=Caller())
