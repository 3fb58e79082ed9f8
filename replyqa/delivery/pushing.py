"""Taking a conversation's deliveries to its channel, one at a time.

The job's subject is the conversation, so its lease is what keeps the order, however many workers there are.
"""

from functools import partial

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext_noop

from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation, Message
from replyqa.conversations.services import conversation_lock
from replyqa.core.jobs import Retry
from replyqa.core.leases import Lease
from replyqa.core.signals import News, announced
from replyqa.delivery.attempts import Result, attempt_begin, attempt_end, attempt_make, interruption, seconds_to_wait
from replyqa.delivery.boundaries import channel_of, standing_refusal
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Attempt, Delivery
from replyqa.delivery.outbox import disclosure_reset, in_sending_order
from replyqa.delivery.senders import Sender, sender_of


def conversation_push(lease: Lease) -> None:
    while True:
        with transaction.atomic():
            conversation = conversation_lock(lease.subject)
            lease.confirm()
            sender = sender_of(channel_of(conversation))
            for orphan in Attempt.objects.filter(delivery__conversation=conversation, outcome=Attempt.Outcome.RUNNING):
                _settle(conversation, orphan, interruption(), sender)
            waiting = conversation.deliveries.filter(status=Delivery.Status.PENDING)
            delivery = in_sending_order(waiting).select_related("agent", "message", "conversation__route").first()
            if delivery is None or not sender.pushes:
                return
            wait = seconds_to_wait(delivery)
            attempt = None if wait else attempt_begin(delivery)
        if attempt is None:
            raise Retry(wait)
        result = _stopped(conversation, sender) or attempt_make(partial(sender.send, delivery))
        with transaction.atomic():
            conversation = conversation_lock(lease.subject)
            lease.confirm()
            _settle(conversation, attempt, result, sender)


def _stopped(conversation: Conversation, sender: Sender) -> SendError | None:
    if conversation.agent.mode == Agent.Mode.SHADOW:
        return SendError(gettext_noop("This agent is in shadow mode, where nothing is sent."), permanent=True)
    with translation.override(None):
        refusal = standing_refusal(conversation, sender.channel)
    return SendError(refusal.message, permanent=True) if refusal else None


def _settle(conversation: Conversation, attempt: Attempt, result: Result, sender: Sender) -> None:
    # A bot acknowledges without locking the conversation.
    delivery = conversation.deliveries.select_for_update(of=["self"]).get(attempts=attempt)
    if attempt_end(delivery, attempt, result, sender.repeats):
        status_follow(delivery)


def status_follow(delivery: Delivery) -> None:
    """After a change of status: keep the history as the customer has it, and tell people if they are needed."""
    never_arrived = delivery.status in (Delivery.Status.FAILED, Delivery.Status.VOIDED)
    Message.objects.filter(pk=delivery.message_id).exclude(withdrawn=never_arrived).update(withdrawn=never_arrived)
    if never_arrived:
        disclosure_reset(conversation_id=delivery.conversation_id, withdrawn=[delivery.message_id])
    if delivery.is_stuck:
        announced.send(News.DELIVERY_FAILED, conversation=delivery.conversation, subject=delivery)
