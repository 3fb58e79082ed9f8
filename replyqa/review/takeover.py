"""A person speaking in the agent's place."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.conversations.models import Alert, Conversation, Message
from replyqa.conversations.services import conversation_lock, conversation_require_seen, message_add, text_required
from replyqa.core.errors import ServiceError
from replyqa.delivery.models import Delivery
from replyqa.delivery.outbox import outbox_put
from replyqa.memory.services import memory_request
from replyqa.review.drafts import draft_withdraw
from replyqa.review.models import Draft

SENT = action("conversation.manual_send", _("Sent a message by hand"))
TAKEN_OVER = action("conversation.taken_over", _("Took the conversation over"))
HANDED_BACK = action("conversation.handed_back", _("Handed the conversation back"))


@transaction.atomic
def manual_send(
    *, conversation_id: int, text: str, actor: Actor, request_key: str = "", last_seen: int | None = None
) -> Delivery:
    """Send a person's own words. A repeat with the same `request_key` returns the first delivery."""
    text = text_required(text, field="text")
    conversation = conversation_lock(conversation_id)
    if request_key and (first := conversation.deliveries.filter(request_key=request_key).first()):
        if first.message.text != text:
            problem = gettext("This key was already used for another text.")
            raise ServiceError("request_key_reused", problem, field="request_key")
        return first
    conversation_require_seen(conversation, last_seen)
    delivery = outbox_put(
        conversation=conversation,
        text=text,
        author=Message.Author.PERSON,
        purpose=Delivery.Purpose.MANUAL,
        request_key=request_key,
    )
    _answered_by_person(conversation, actor.name)
    event_record(SENT, actor=actor, target=delivery, agent_key=conversation.agent_id, conversation=conversation.pk)
    return delivery


@transaction.atomic
def staff_message_store(*, conversation_id: int, text: str, external_id: str, sent_by: str) -> None:
    """Record what a colleague sent straight from the channel's own client."""
    conversation = conversation_lock(conversation_id)
    if not conversation.messages.filter(external_id=external_id).exists():
        message_add(conversation=conversation, author=Message.Author.PERSON, text=text, external_id=external_id)
        _answered_by_person(conversation, sent_by)


def _answered_by_person(conversation: Conversation, name: str) -> None:
    draft_withdraw(conversation, Draft.Status.RETIRED, by=name)
    conversation.alerts.filter(kind=Alert.Kind.CUSTOMER_WAITING, status=Alert.Status.OPEN).update(
        status=Alert.Status.CLOSED, decided_by=name, decided_at=timezone.now()
    )
    memory_request(conversation=conversation)


@transaction.atomic
def conversation_take_over(*, conversation_id: int, actor: Actor) -> None:
    """From now on messages are analysed, and nothing is drafted."""
    conversation = conversation_lock(conversation_id)
    conversation.taken_over_by = actor.name
    conversation.save(update_fields=["taken_over_by"])
    event_record(TAKEN_OVER, actor=actor, target=conversation, agent_key=conversation.agent_id)


@transaction.atomic
def conversation_hand_back(*, conversation_id: int, actor: Actor) -> None:
    conversation = conversation_lock(conversation_id)
    if conversation.taken_over_by:
        conversation.taken_over_by = ""
        conversation.save(update_fields=["taken_over_by"])
        event_record(HANDED_BACK, actor=actor, target=conversation, agent_key=conversation.agent_id)
