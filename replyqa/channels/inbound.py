"""Storing what a service reports. It waits for neither a model nor the network, and a repeat changes nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from audit.events import Actor
from replyqa.channels.attachments import attachment_request
from replyqa.conversations.models import Alert, Contact, Conversation
from replyqa.conversations.services import conversation_lock, conversation_open
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.delivery.models import Channel, Route
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.review.takeover import conversation_hand_back, conversation_take_over, staff_message_store

# JSON can carry these, and a database can't.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Chat:
    """A conversation, in the service's own ids."""

    channel: Channel
    id: str
    contact: str
    address: Mapping[str, Any]  # Comes back to the adapter as `route.address`.
    name: str = ""


@dataclass(frozen=True)
class Media:
    """Something that no model here reads. One of `Attachment.Kind` with a reference is fetched for the reviewer."""

    kind: str
    reference: str = ""
    caption: str = ""

    @property
    def text(self) -> str:
        return storable(f"[{self.kind}] {self.caption}").strip()[:MESSAGE_CHARACTERS]


def storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


@transaction.atomic
def customer_wrote(
    chat: Chat,
    message_id: str,
    text: str = "",
    *,
    media: Sequence[Media] = (),
    at: datetime | None = None,
    state: str | None = None,
) -> None:
    """Start the turn. `state` is who has the conversation, where the service says."""
    route = _route_open(chat)
    conversation = route.conversation
    if conversation.messages.filter(external_id=message_id).exists():
        return
    route.customer_wrote_at = at or timezone.now()
    route.save(update_fields=["customer_wrote_at"])
    if state:
        route_move(route, state)
    text = storable(text) if text.strip() else ""
    # A long e-mail is judged whole, as a burst of parts.
    parts = [text[start : start + MESSAGE_CHARACTERS] for start in range(0, len(text), MESSAGE_CHARACTERS)]
    pieces: list[Media | str] = [*media, *parts]
    for number, piece in enumerate(pieces):
        incoming = Incoming(
            agent=chat.channel.agent,
            conversation=conversation.external_id,
            by_channel=True,
            message_id=f"{message_id}+{number}" if number else message_id,
            message=piece.text if isinstance(piece, Media) else piece,
            # A caption is about something that the model has not seen.
            request={"unreadable": True} if isinstance(piece, Media) else {"requires_human": True} if media else {},
        )
        turn = turn_submit(incoming)
        if isinstance(piece, Media) and piece.reference:
            attachment_request(message=turn.message, kind=piece.kind, reference=piece.reference)


@transaction.atomic
def staff_wrote(chat: Chat, message_id: str, text: str, *, by: str, state: str | None = None) -> None:
    route = _route_open(chat)
    if route.conversation.messages.filter(external_id=message_id).exists():
        return
    text, by = storable(text), storable(by)[:150]
    staff_message_store(conversation_id=route.conversation_id, text=text, external_id=message_id, sent_by=by)
    if state:
        route_move(route, state)


def route_find(channel: Channel, chat_id: str) -> Route | None:
    found = channel.routes.filter(
        conversation__agent=channel.agent_id, conversation__external_id=channel.prefix + chat_id
    )
    return found.first()


@transaction.atomic
def route_move(route: Route, state: str) -> None:
    """While the service's staff have a conversation, it counts as taken over: analysed, and not drafted for."""
    conversation = conversation_lock(route.conversation_id)
    route.state = state
    route.save(update_fields=["state"])
    service = Actor("system", None, f"channel {route.channel.kind}")
    if state == Route.State.STAFF and not conversation.taken_over_by:
        conversation_take_over(conversation_id=conversation.pk, actor=service)
    elif state != Route.State.STAFF and conversation.taken_over_by == service.name:
        conversation_hand_back(conversation_id=conversation.pk, actor=service)
        conversation.alerts.filter(kind=Alert.Kind.CUSTOMER_WAITING, status=Alert.Status.OPEN).update(
            status=Alert.Status.CLOSED, decided_by=service.name, decided_at=timezone.now()
        )


def _route_open(chat: Chat) -> Route:
    """Find or start the conversation, and lock it."""
    channel = chat.channel
    known = Conversation.objects.filter(agent=channel.agent_id, external_id=channel.prefix + chat.id).exists()
    conversation, contact, _ = conversation_open(
        agent=channel.agent,
        external_id=channel.prefix + chat.id,
        # A service can merge two of its contacts. The conversation then stays with the one that it began with.
        contact_id="" if known else channel.prefix + chat.contact,
        by_channel=True,
    )
    if (name := storable(chat.name)[:200]) and name != contact.name:
        Contact.objects.filter(pk=contact.pk).update(name=name)
    route, _ = channel.routes.get_or_create(conversation=conversation, defaults={"address": dict(chat.address)})
    route.conversation = conversation
    return route
