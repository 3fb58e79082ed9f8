"""Erasing what is older than its agent's retention period."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from replyqa.agents.models import Agent
from replyqa.conversations.models import Alert, Conversation, Message
from replyqa.privacy.erasure import conversation_erase, messages_erase
from replyqa.privacy.selectors import with_replies

# Small steps, each in its own transaction, so that customers' turns get the database in between.
CONVERSATIONS_PER_RUN, MESSAGES_PER_STEP = 200, 500


def expired_erase() -> bool:
    """Returns whether there may be more to do."""
    steps = 0
    for agent in Agent.objects.filter(retention_days__gt=0).only("retention_days"):
        cutoff = timezone.now() - timedelta(days=agent.retention_days)
        for conversation_id in _expired(agent, cutoff).values_list("pk", flat=True)[: CONVERSATIONS_PER_RUN - steps]:
            _step(agent, conversation_id, cutoff)
            steps += 1
        _unused_contacts_delete(agent, cutoff)
        if steps == CONVERSATIONS_PER_RUN:
            break
    return steps > 0


def _expired(agent: Agent, cutoff: datetime) -> QuerySet[Conversation]:
    """An alert that nobody has closed keeps its conversation: erasing it would look as if it had been dealt with."""
    old = Message.objects.filter(conversation=OuterRef("pk"), created_at__lt=cutoff)
    alerts = Alert.objects.filter(conversation=OuterRef("pk"), status=Alert.Status.OPEN)
    return agent.conversations.filter(Exists(old), ~Exists(alerts), created_at__lt=cutoff)


@transaction.atomic
def _step(agent: Agent, conversation_id: int, cutoff: datetime) -> None:
    conversation = Conversation.objects.select_for_update().filter(pk=conversation_id).first()
    if conversation is None or not _expired(agent, cutoff).filter(pk=conversation_id).exists():
        return
    old = conversation.messages.filter(created_at__lt=cutoff).order_by("pk")
    oldest = list(old.values_list("pk", flat=True)[:MESSAGES_PER_STEP])
    messages = with_replies(Message.objects.filter(pk__in=oldest))
    if conversation.messages.exclude(pk__in=messages).exists():
        messages_erase(conversation=conversation, messages=messages)
        conversation.notes.filter(created_at__lt=cutoff).delete()
    else:
        conversation_erase(conversation=conversation)


@transaction.atomic
def _unused_contacts_delete(agent: Agent, cutoff: datetime) -> None:
    """One that has its own provider, or that a regression case was made from, stays until it is erased."""
    unused = agent.contacts.filter(
        created_at__lt=cutoff, provider=None, conversations=None, messages=None, evaluation_cases=None
    )
    locked = list(unused.select_for_update(of=["self"], skip_locked=True).values_list("pk", flat=True)[:1000])
    unused.filter(pk__in=locked).delete()
