"""Deleting a customer's words, and every copy of them.

Most copies hang on a message or a conversation, and go with it. A task that is under way locks the conversation before
it writes, and so finds it gone.
"""

from collections.abc import Collection
from itertools import takewhile
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from audit.models import QualityAudit
from replyqa.agents.models import Agent, Provider
from replyqa.analytics.rollups import rollups_outdate
from replyqa.analytics.services import tallies_keep
from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.core.jobs import jobs_restart
from replyqa.delivery.models import Channel
from replyqa.memory.models import Summary
from replyqa.pipeline.analysis import LATE_ANALYSIS_JOB
from replyqa.pipeline.intake import ANALYSE_JOB, ANSWER_JOB
from replyqa.privacy.selectors import contacts_named, conversations_of, messages_of
from replyqa.review.actions import WRITE_AGAIN_JOB
from replyqa.review.decisions import REGENERATE_JOB
from safety.models import Assessment

ERASED = action("contact.erased", _("Erased a contact"))


@transaction.atomic
def contact_erase(*, agent: Agent, contact_id: str, actor: Actor) -> None:
    contacts = contacts_named(agent, contact_id)
    # Conversations before contacts, as everywhere. Locking the contacts then stops a new conversation from starting.
    list(conversations_of(contacts).select_for_update())
    locked = list(contacts.select_for_update())
    for conversation in conversations_of(contacts).select_for_update():
        others = conversation.messages.exclude(sender=None).exclude(sender__in=contacts).order_by("pk")
        if not (conversation.is_group and (heir := others.values_list("sender", flat=True).first())):
            conversation_erase(conversation=conversation)
            continue
        messages_erase(conversation=conversation, messages=messages_of(contacts, conversation))
        Conversation.objects.filter(pk=conversation.pk, contact__in=contacts).update(contact=heir)
    for contact in locked:
        _strike_from_allow_lists(contact)
        event_record(ERASED, actor=actor, target=contact, agent_key=contact.agent_id)
    Provider.objects.filter(contact__in=contacts, is_contacts_own=True).delete()
    contacts.delete()
    transaction.on_commit(_empty_the_journal, robust=True)


def conversation_erase(*, conversation: Conversation) -> None:
    """Call with the conversation locked."""
    tallies_keep(messages=conversation.messages.all())
    Conversation.objects.filter(pk=conversation.pk).delete()
    for keyed in (Assessment, QualityAudit):
        keyed.objects.filter(conversation_key=conversation.pk).delete()


def messages_erase(*, conversation: Conversation, messages: QuerySet[Message]) -> None:
    """Take these out of a conversation that goes on. Call with it locked."""
    texts = dict(messages.values_list("pk", "text"))
    messages = Message.objects.filter(pk__in=texts)
    tallies_keep(messages=messages)
    messages.delete()
    for keyed in (Assessment, QualityAudit):
        keyed.objects.filter(message_key__in=texts).delete()
    # Words that somebody else wrote as well are still that person's.
    gone = set(texts.values())
    gone -= set(conversation.messages.filter(text__in=gone).values_list("text", flat=True))
    _strike_from_cases(conversation, gone)
    Summary.objects.filter(pk=conversation.pk).update(text="", revision=F("revision") + 1)
    # These have read the conversation as it was, and would store it again.
    jobs_restart([ANALYSE_JOB, ANSWER_JOB, LATE_ANALYSIS_JOB], conversation.turns.values("pk"))
    jobs_restart([REGENERATE_JOB, WRITE_AGAIN_JOB], conversation.drafts.values("pk"))


def _strike_from_cases(conversation: Conversation, gone: Collection[str]) -> None:
    """What the gate was given for a later reply holds the messages before it."""
    holders: list[QuerySet[Any]] = [
        QualityAudit.objects.filter(conversation_key=conversation.pk),
        conversation.drafts.all(),
    ]
    for rows in holders:
        for row in rows.only("case").iterator():
            given = row.case.get("messages", [])
            kept = [message for message in given if message["content"] not in gone]
            answered = takewhile(lambda message: message["role"] == "user", reversed(given))
            if rows.model is QualityAudit and any(message["content"] in gone for message in answered):
                rollups_outdate(created=[row.created_at, *row.drafts.values_list("created_at", flat=True)])
                row.delete()  # Its verdict may quote the question.
            elif kept != given:
                rows.filter(pk=row.pk).update(case=row.case | {"messages": kept})


def _strike_from_allow_lists(contact: Contact) -> None:
    for channel in Channel.objects.select_for_update(no_key=True).filter(~Q(allow_list=[]), agent=contact.agent_id):
        address = contact.external_id.removeprefix(channel.prefix)
        channel.allow_list = [one for one in channel.allow_list if one != address]
        channel.save(update_fields=["allow_list"])


def _empty_the_journal() -> None:
    """SQLite overwrites what is deleted, but its write-ahead log still has the pages as they were."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
