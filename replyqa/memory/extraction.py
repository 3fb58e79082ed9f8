"""The background job that reads a conversation's new messages into memory, one batch a run."""

import logging
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from replyqa import llm
from replyqa.agents.selectors import agent_stages
from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.conversations.selectors import contact_endpoints
from replyqa.conversations.services import anonymous_id, conversation_lock
from replyqa.core.jobs import Retry, job_enqueue
from replyqa.core.leases import Lease
from replyqa.core.prepared import prepared
from replyqa.memory.batch import Batch, batch_next
from replyqa.memory.merging import memories_merge, open_items_merge
from replyqa.memory.models import Memory, Summary
from replyqa.memory.prompt import SCHEMA, Subject, prompt_messages
from replyqa.memory.proposals import Proposals, Proposed, proposals_of
from replyqa.memory.selectors import memories_known, most_relevant, open_items_extracted, summary_of
from replyqa.memory.services import EXTRACT_JOB, contact_lock
from safety.verdict import MemoryPolicy

logger = logging.getLogger(__name__)

FACTS_SHOWN = 30
RETRY_SECONDS = (30, 120, 600, 3600)
TRIES_FOR_A_BAD_ANSWER = 3
GIVE_UP_AFTER = timedelta(days=1)


def conversation_remember(lease: Lease) -> None:
    conversation, summary = _begin(lease.subject)
    batch = batch_next(conversation, summary)
    if batch.read_up_to == summary.read_up_to:
        return
    proposals = Proposals()
    if batch.sender:
        proposals = _extracted(_subject(conversation, summary, batch, _owner(conversation, batch.sender)), lease)
    with transaction.atomic():
        # After an erasure these raise, and the job is dropped having written nothing.
        present = conversation_lock(conversation.pk)
        owner = contact_lock(_owner(present, batch.sender or present.contact).pk)
        lease.confirm()
        if _is_unchanged(conversation, present, summary, batch):
            _store(present, owner, summary, batch, proposals)
            # A stage that the bot has named meanwhile stands.
            if proposals.stage and present.stage == conversation.stage:
                Conversation.objects.filter(pk=present.pk).update(stage=proposals.stage)
            if not batch.more:
                return
        job_enqueue(EXTRACT_JOB, conversation.pk)


@transaction.atomic
def _begin(conversation_id: int) -> tuple[Conversation, Summary]:
    conversation = conversation_lock(conversation_id)
    summary = summary_of(conversation)
    anonymous = anonymous_id(conversation.external_id)
    if summary and not conversation.is_group and conversation.contact.external_id != anonymous:
        _adopt(conversation, anonymous)
    return conversation, summary or Summary.objects.create(conversation=conversation)


def _adopt(conversation: Conversation, anonymous: str) -> None:
    """A visitor who has signed in keeps what they said before."""
    if theirs := _said_as(conversation.pk, anonymous):
        left_behind = Memory.objects.filter(pk__in=[memory.pk for memory in theirs], contact__external_id=anonymous)
        proposed = [Proposed(memory, frozenset()) for memory in theirs]
        memories_merge(contact=contact_lock(conversation.contact_id), conversation=conversation, proposed=proposed)
        left_behind.delete()


@prepared
def _said_as(conversation_id: int, contact: str) -> QuerySet[Memory]:
    return Memory.objects.filter(
        message__conversation=conversation_id,
        contact__agent=F("message__conversation__agent"),
        contact__external_id=contact,
    )


def _owner(conversation: Conversation, sender: Contact) -> Contact:
    return sender if conversation.is_group else conversation.contact


def _subject(conversation: Conversation, summary: Summary, batch: Batch, owner: Contact) -> Subject:
    memories = memories_known(owner.pk, conversation)
    if batch.policy is MemoryPolicy.BOUNDARY_ONLY:
        memories = [memory for memory in memories if memory.kind == Memory.Kind.BOUNDARY]
    facts = [memory.text for memory in memories if memory.kind == Memory.Kind.FACT]
    shown = set(most_relevant(facts, "\n".join(message.text for message in batch.said))[:FACTS_SHOWN])
    return Subject(
        conversation=conversation,
        batch=batch,
        known=[memory for memory in memories if memory.kind != Memory.Kind.FACT or memory.text in shown],
        summary=summary.text,
        open_items=_open_items(conversation.pk),
        stages=agent_stages(conversation.agent),
    )


_open_items = prepared(open_items_extracted)


def _extracted(subject: Subject, lease: Lease) -> Proposals:
    """Ask the turn's providers in order. A batch that can't be read is passed over, so that later ones can be."""
    conversation, batch = subject.conversation, subject.batch
    kind = None
    for endpoint in contact_endpoints(_owner(conversation, batch.sender or conversation.contact), conversation.agent):
        try:
            extractor = llm.structured(endpoint, SCHEMA, accept=partial(proposals_of, subject=subject))
            return extractor.invoke(prompt_messages(subject))
        except llm.ModelError as error:
            logger.warning("Extracting memories of conversation %s failed: %s", conversation.pk, error)
            if (kind := error.kind) == "filtered":
                break
    if kind in ("bad_output", "bad_request"):
        hopeless = lease.attempts >= TRIES_FOR_A_BAD_ANSWER
    else:
        is_old = batch.said[-1].created_at < timezone.now() - GIVE_UP_AFTER
        hopeless = kind in (None, "filtered") or (is_old and lease.attempts > len(RETRY_SECONDS))
    if hopeless:
        return Proposals()
    raise Retry(RETRY_SECONDS[min(lease.attempts, len(RETRY_SECONDS)) - 1])


def _is_unchanged(before: Conversation, now: Conversation, summary: Summary, batch: Batch) -> bool:
    """False if, while the model was answering, a person changed a memory or what it was shown was erased."""
    shown = {line.message.pk: line.message.text for line in batch.lines}
    return (
        (before.is_group, before.contact_id) == (now.is_group, now.contact_id)
        and (stored := summary_of(now)) is not None
        and (stored.revision, stored.read_up_to) == (summary.revision, summary.read_up_to)
        and dict(Message.objects.filter(pk__in=shown).values_list("pk", "text")) == shown
    )


def _store(conversation: Conversation, owner: Contact, summary: Summary, batch: Batch, proposals: Proposals) -> None:
    memories_merge(contact=owner, conversation=conversation, proposed=proposals.memories)
    if proposals.open_items or proposals.settled:
        open_items_merge(conversation=conversation, proposals=proposals)
    summary.read_up_to, summary.strictest_policy = batch.read_up_to, batch.strictest_policy
    summary.text, summary.updated_at = proposals.summary or summary.text, timezone.now()
    summary.save()
