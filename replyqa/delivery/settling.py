"""What is learnt or decided about a delivery or a notice after its attempts."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Action, Actor, action, event_record
from replyqa.conversations.services import conversation_lock
from replyqa.core.errors import Conflict
from replyqa.core.jobs import job_enqueue
from replyqa.delivery.attempts import Item
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Attempt, Delivery, Sendable
from replyqa.delivery.outbox import PUSH_JOB
from replyqa.delivery.pushing import status_follow

RETRIED = action("delivery.retried", _("Had a delivery sent again"))
CONFIRMED = action("delivery.confirmed", _("Confirmed that a delivery arrived"))
ABANDONED = action("delivery.abandoned", _("Gave a delivery up"))

NOTICE_JOB = "notice.send"


@transaction.atomic
def delivery_retry(*, item: Item, seen_round: int, actor: Actor) -> None:
    """Start the attempts afresh. Whatever was delivered meanwhile stays ahead of it."""
    item = _as_seen(item, seen_round)
    item.round += 1
    item.cause = item.detail = ""
    _decide(item, Sendable.Status.PENDING, RETRIED, actor)
    if isinstance(item, Delivery):
        job_enqueue(PUSH_JOB, item.conversation_id)
    else:
        job_enqueue(NOTICE_JOB, item.pk)


@transaction.atomic
def delivery_confirm(*, item: Item, seen_round: int, actor: Actor) -> None:
    """A person looked in the service's own client, and it is there."""
    item = _as_seen(item, seen_round)
    item.delivered_at, item.cause, item.detail = timezone.now(), "", ""
    _decide(item, Sendable.Status.DELIVERED, CONFIRMED, actor)


@transaction.atomic
def delivery_abandon(*, item: Item, seen_round: int, actor: Actor) -> None:
    _decide(_as_seen(item, seen_round), Sendable.Status.VOIDED, ABANDONED, actor)


def _as_seen(item: Item, seen_round: int) -> Item:
    if item.conversation_id:
        conversation_lock(item.conversation_id)
    item = type(item).objects.select_for_update().get(pk=item.pk)
    if not item.is_stuck or item.round != seen_round:
        raise Conflict("delivery_changed", gettext("This delivery changed after you opened it."))
    return item


def _decide(item: Item, status: Sendable.Status, decision: Action, actor: Actor) -> None:
    event_record(decision, actor=actor, target=item, agent_key=item.agent_id, was=item.status)
    item.status = status
    item.save()
    if isinstance(item, Delivery):
        status_follow(item)


@transaction.atomic
def delivery_report_failed(*, delivery: Delivery, round: int, error: SendError) -> None:
    """The service accepted the message, and now says that it never arrived."""
    conversation_lock(delivery.conversation_id)
    delivery.refresh_from_db()
    if delivery.round != round or delivery.status in (Delivery.Status.FAILED, Delivery.Status.VOIDED):
        return
    why = {"cause": error.cause, "detail": error.detail}
    delivery.attempts.create(round=round, outcome=Attempt.Outcome.FAILED, finished_at=timezone.now(), **why)
    delivery.status, delivery.delivered_at, delivery.retry_at = Delivery.Status.FAILED, None, None
    delivery.cause, delivery.detail = error.cause, error.detail
    delivery.save()
    status_follow(delivery)


def delivery_report_echo(*, conversation_id: int, text: str, remote_id: str) -> bool:
    """Whether a message that the service shows is one of ours. If its result was in doubt, that settles it.

    Call in a transaction.
    """
    deliveries = conversation_lock(conversation_id).deliveries
    if deliveries.filter(remote_id=remote_id).exists():
        return True
    in_doubt = deliveries.filter(remote_id="", attempts__outcome__in=(Attempt.Outcome.RUNNING, Attempt.Outcome.UNKNOWN))
    delivery = in_doubt.filter(message__text=text).order_by("pk").last()
    if delivery:
        delivery.status, delivery.delivered_at = Delivery.Status.DELIVERED, timezone.now()
        delivery.remote_id, delivery.cause, delivery.detail = remote_id, "", ""
        delivery.save()
        status_follow(delivery)
    return delivery is not None
