"""Asking for a conversation to be remembered, and what people can do to the result."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.agents.selectors import default_endpoint
from replyqa.conversations.models import Contact, Conversation
from replyqa.conversations.services import conversation_lock, text_required
from replyqa.core.errors import Conflict, InvalidInput
from replyqa.core.jobs import job_enqueue
from replyqa.core.prepared import only, prepared
from replyqa.memory.models import TEXT_CHARACTERS, Memory, Summary
from replyqa.memory.selectors import open_items_extracted
from safety.verdict import MemoryPolicy

CORRECTED = action("memory.corrected", _("Corrected a memory"))
DELETED = action("memory.deleted", _("Deleted a memory"))
SUMMARY_CLEARED = action("memory.summary_cleared", _("Cleared a summary"))

EXTRACT_JOB = "memory.extract"


def memory_request(*, conversation: Conversation) -> None:
    """Call in the transaction that sends a reply. With no model, it touches nothing."""
    has_model = conversation.agent.provider_id or default_endpoint() or conversation.contact.provider_id
    if not has_model and conversation.is_group:
        senders = conversation.messages.exclude(sender=None).order_by("-pk")
        has_model = senders.values_list("sender__provider", flat=True).first()
    if has_model and conversation.kind != Conversation.Kind.SAMPLE:
        job_enqueue(EXTRACT_JOB, conversation.pk, wake=False)


def contact_lock(contact_id: int) -> Contact:
    """Serialise changes to one contact's memories, which several conversations feed. Lock the conversation first."""
    return only(_locked_contact(contact_id), Contact)


@prepared
def _locked_contact(contact_id: int) -> QuerySet[Contact]:
    return Contact.objects.select_for_update(no_key=True).filter(pk=contact_id)


@transaction.atomic
def memory_correct(*, memory: Memory, text: str, actor: Actor) -> Memory:
    """The correction stands until the customer says something newer."""
    text = " ".join(text_required(text, field="text").split())
    if len(text) > TEXT_CHARACTERS:
        raise InvalidInput(gettext("The limit is %d characters.") % TEXT_CHARACTERS, field="text", code="max_length")
    memory = _locked(memory)
    if text != memory.text:
        memory.text, memory.corrected_by, memory.stated_at = text, actor.name, timezone.now()
        memory.save()
        _copies_forget(memory)
        event_record(CORRECTED, actor=actor, target=memory, agent_key=memory.contact.agent_id)
    return memory


@transaction.atomic
def memory_delete(*, memory: Memory, actor: Actor) -> None:
    """Its message has been read and is never read again, so it comes back only if the customer says it again."""
    memory = _locked(memory)
    _copies_forget(memory)
    event_record(DELETED, actor=actor, target=memory, agent_key=memory.contact.agent_id)
    memory.delete()


@transaction.atomic
def summary_clear(*, summary: Summary, actor: Actor) -> None:
    conversation = conversation_lock(summary.pk)
    _summaries_forget(Summary.objects.filter(pk=summary.pk))
    event_record(SUMMARY_CLEARED, actor=actor, target=conversation, agent_key=conversation.agent_id)


def _locked(memory: Memory) -> Memory:
    conversation_lock(memory.message.conversation_id)
    contact_lock(memory.contact_id)
    if present := Memory.objects.filter(pk=memory.pk).select_related("contact", "message__conversation").first():
        return present
    raise Conflict("memory_replaced", gettext("This memory was replaced or deleted after you opened it."))


def _copies_forget(memory: Memory) -> None:
    """The old wording may also stand in an open item, or in the summary of any conversation where it was known."""
    open_items_extracted(memory.message.conversation_id).filter(message=memory.message_id).delete()
    elsewhere = Q(conversation__contact=memory.contact_id) if memory.only_in_id is None else Q()
    _summaries_forget(Summary.objects.filter(Q(conversation=memory.message.conversation_id) | elsewhere))


def _summaries_forget(summaries: QuerySet[Summary]) -> None:
    # Replies may go on repeating what was removed, so the extractor no longer reads them.
    summaries.update(text="", strictest_policy=MemoryPolicy.NONE, revision=F("revision") + 1, updated_at=timezone.now())
