"""Opening conversations and adding to them. Whatever changes a conversation's state locks its row first."""

import re
from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit import gate
from audit.events import Actor, action, event_record
from audit.models import QualityAudit
from audit.services import audit_record
from replyqa.agents.models import Agent, Language
from replyqa.conversations.models import Contact, Conversation, Message, Note, OpenItem
from replyqa.conversations.selectors import customer_wrote_since
from replyqa.core.errors import Conflict, InvalidInput, ServiceError
from replyqa.core.limits import CHANNEL_ID, MESSAGE_CHARACTERS
from replyqa.core.prepared import first, only, prepared

SUPPORT_ENDED = action("conversation.support_ended", _("Ended the support period"))
NOTE_ADDED = action("conversation.note_added", _("Added a note"))
FOLLOW_UP_CLOSED = action("follow_up.closed", _("Closed a follow-up"))


def conversation_lock(conversation_id: int) -> Conversation:
    """Serialise the transactions that touch one conversation, and return it as it stands."""
    return only(_locked(conversation_id), Conversation)


@prepared
def _locked(conversation_id: int) -> QuerySet[Conversation]:
    return _locking().select_related("agent").filter(pk=conversation_id)


@prepared
def _locked_by_name(agent_id: int, external_id: str) -> QuerySet[Conversation]:
    return _locking().filter(agent=agent_id, external_id=external_id)


def _locking() -> QuerySet[Conversation]:
    return Conversation.objects.select_for_update(of=["self"], no_key=True).select_related("contact")


def conversation_require_seen(conversation: Conversation, last_seen: int | None) -> None:
    """Refuse a person's answer if the customer wrote after message `last_seen`. Call with the conversation locked."""
    if last_seen is not None and customer_wrote_since(conversation, last_seen):
        raise Conflict("customer_wrote", gettext("The customer wrote again. Read their message, then decide."))


def anonymous_id(conversation_id: str) -> str:
    """The contact id of a customer whom the bot has not named."""
    return f"conversation:{conversation_id}"


def is_channel_id(external_id: str) -> bool:
    return re.match(CHANNEL_ID, external_id) is not None


def channel_id_refuse(external_id: str, *, field: str) -> None:
    """A channel's conversations and contacts are closed to bots, whether they exist yet or not."""
    if is_channel_id(external_id):
        raise InvalidInput(gettext("Ids of this form belong to channels."), field=field, code="reserved_id")


def conversation_open(
    *,
    agent: Agent,
    external_id: str,
    contact_id: str = "",
    group: bool = False,
    kind: str = Conversation.Kind.LIVE,
    by_channel: bool = False,
) -> tuple[Conversation, Contact, bool]:
    """Find or start a conversation and lock it. Returns it, the contact who is writing, and whether it is new."""
    if not by_channel:
        channel_id_refuse(external_id, field="conversation")
        channel_id_refuse(contact_id, field="contact")
    anonymous = anonymous_id(external_id)
    conversation = first(_locked_by_name(agent.pk, external_id))
    if conversation and contact_id in ("", conversation.contact.external_id):
        contact, created = conversation.contact, False
    else:
        contact = agent.contacts.get_or_create(external_id=contact_id or anonymous)[0]
        defaults = {"contact": contact, "kind": kind, "is_group": group, "language": agent.language}
        conversation, created = _locking().get_or_create(agent=agent, external_id=external_id, defaults=defaults)
    conversation.agent = agent
    if group and not conversation.is_group:
        conversation.is_group = True
        conversation.save(update_fields=["is_group"])
    if contact.pk != conversation.contact_id and not conversation.is_group:
        if conversation.contact.external_id != anonymous:
            # Going on would show one customer's history and memories to another.
            problem = gettext("This conversation belongs to another contact. Start a new one, or mark it as a group.")
            raise ServiceError("contact_mismatch", problem, field="contact")
        conversation.contact = contact
        conversation.save(update_fields=["contact"])
    return conversation, contact, created


def message_add(
    *, conversation: Conversation, author: str, text: str, sender: Contact | None = None, external_id: str = ""
) -> Message:
    message = Message(conversation=conversation, author=author, text=text, sender=sender, external_id=external_id)
    message.save()
    conversation.last_message_at = message.created_at
    changed = ["last_message_at"]
    if author == Message.Author.CUSTOMER and (language := _language_after(conversation, text)) != conversation.language:
        conversation.language = language
        changed.append("language")
    conversation.save(update_fields=changed)
    return message


def _language_after(conversation: Conversation, text: str) -> str:
    language: str | None = gate.language_of(text)
    if language is None:
        return conversation.language
    if language == Language.SIMPLIFIED and conversation.language == Language.TRADITIONAL and len(text) < 12:
        return conversation.language  # A short message often has no character that tells the scripts apart.
    if language == Language.ENGLISH and len(text.split()) < 3 and conversation.messages.count() > 1:
        return conversation.language  # "ok" and an order number are written in every language.
    return language if language in Language.values else Language.ENGLISH


def message_audit(
    message: Message, *, case: Mapping[str, Any], verdict: gate.Verdict, purpose: QualityAudit.Purpose
) -> QualityAudit:
    """Store the gate's verdict on a reply to this message."""
    conversation = message.conversation
    return audit_record(
        case=case,
        verdict=verdict,
        purpose=purpose,
        agent_key=conversation.agent_id,
        contact_key=message.sender_id or conversation.contact_id,
        conversation_key=conversation.pk,
        message_key=message.pk,
    )


def text_required(text: str, *, field: str) -> str:
    """What a person typed, with a browser's line ends made plain."""
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise InvalidInput(gettext("This can't be empty."), field=field, code="blank")
    if len(text) > MESSAGE_CHARACTERS:
        raise InvalidInput(gettext("The limit is %d characters.") % MESSAGE_CHARACTERS, field=field, code="max_length")
    return text


@transaction.atomic
def conversation_end_support(*, conversation: Conversation, actor: Actor) -> None:
    """Let the persona back in before the hour after a crisis is up."""
    Conversation.objects.filter(pk=conversation.pk).update(support_until=None)
    event_record(SUPPORT_ENDED, actor=actor, target=conversation, agent_key=conversation.agent_id)


@transaction.atomic
def note_add(*, conversation: Conversation, text: str, actor: Actor) -> Note:
    note = conversation.notes.create(text=text_required(text, field="text"), written_by=actor.name)
    event_record(NOTE_ADDED, actor=actor, target=conversation, agent_key=conversation.agent_id, note=note.pk)
    return note


@transaction.atomic
def open_item_close(*, item: OpenItem, actor: Actor) -> None:
    if OpenItem.objects.filter(pk=item.pk, closed_at=None).update(closed_at=timezone.now()):
        event_record(FOLLOW_UP_CLOSED, actor=actor, target=item, agent_key=item.conversation.agent_id)
