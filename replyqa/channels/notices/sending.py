"""Sending one notice. Each has a job of its own, so a destination that is down holds up no other."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone, translation

from replyqa.agents.models import Language
from replyqa.channels.adapter import adapter_of
from replyqa.channels.inbound import route_move
from replyqa.channels.notices.destinations import notifier_of
from replyqa.channels.notices.wording import note_text
from replyqa.conversations.models import Alert, Conversation
from replyqa.conversations.services import conversation_lock
from replyqa.core.jobs import Retry
from replyqa.core.leases import Lease
from replyqa.delivery.attempts import attempt_begin, attempt_end, attempt_make, interruption, seconds_to_wait
from replyqa.delivery.models import Attempt, Delivery, Notice, Route
from replyqa.delivery.senders import Repeats
from replyqa.pipeline.models import Turn
from replyqa.review.models import Draft

KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Way:
    repeats: Repeats
    send: Callable[[], str] | None  # None when there is no longer a reason to.


def notice_send(lease: Lease) -> None:
    with transaction.atomic():
        notice = _locked(lease)
        way = _way(notice)
        for orphan in notice.attempts.filter(outcome=Attempt.Outcome.RUNNING):
            attempt_end(notice, orphan, interruption(), way.repeats)
        if notice.status != Notice.Status.PENDING:
            return
        if way.send is None:
            notice.status, notice.retry_at = Notice.Status.VOIDED, None
            notice.save()
            return
        wait = seconds_to_wait(notice) or _seconds_behind_replies(notice)
        attempt = None if wait else attempt_begin(notice)
    if attempt is None:
        raise Retry(wait)
    result = attempt_make(way.send)
    with transaction.atomic():
        notice = _locked(lease)
        attempt_end(notice, attempt, result, way.repeats)
        if notice.kind == Notice.Kind.HAND_OVER and notice.status == Notice.Status.DELIVERED:
            route_move(Route.objects.get(conversation__notices=notice), Route.State.STAFF)
    if notice.status == Notice.Status.PENDING:
        raise Retry(seconds_to_wait(notice))


def notices_prune(lease: Lease) -> None:
    over = Notice.objects.filter(status__in=(Notice.Status.DELIVERED, Notice.Status.VOIDED))
    while batch := list(over.filter(created_at__lt=timezone.now() - KEPT_FOR).values_list("pk", flat=True)[:500]):
        over.filter(pk__in=batch).delete()


def _locked(lease: Lease) -> Notice:
    if conversation_id := Notice.objects.values_list("conversation", flat=True).get(pk=lease.subject):
        conversation_lock(conversation_id)
    lease.confirm()
    return Notice.objects.select_related("agent", "destination", "conversation__route__channel").get(pk=lease.subject)


def _way(notice: Notice) -> Way:
    if notice.destination:
        notifier = notifier_of(notice.destination)
        return Way(notifier.repeats, partial(notifier.send, notice) if notice.destination.enabled else None)
    assert notice.conversation
    route = notice.conversation.route
    adapter = adapter_of(route.channel)
    if notice.kind == Notice.Kind.HAND_OVER:

        def hand_over() -> str:
            adapter.hand_over(route)
            return ""

        return Way(Repeats.DROPPED, hand_over if route.channel.enabled else None)
    item = _still_waiting(notice.conversation, notice.data)
    if item is None or not route.channel.enabled:
        return Way(adapter.repeats, None)
    with translation.override("en" if notice.agent.language == Language.ENGLISH else "zh-hans"):
        return Way(adapter.repeats, partial(adapter.note, route, note_text(item)))


def _still_waiting(conversation: Conversation, data: dict[str, int]) -> Draft | Alert | None:
    if "draft" in data:
        return conversation.drafts.filter(pk=data["draft"], status=Draft.Status.PENDING).first()
    return conversation.alerts.filter(pk=data["alert"], status=Alert.Status.OPEN).first()


def _seconds_behind_replies(notice: Notice) -> float:
    """A hand-over goes last: on some services nothing can be sent after it, not even the crisis reply."""
    if notice.kind != Notice.Kind.HAND_OVER or notice.conversation is None:
        return 0
    if notice.conversation.turns.filter(state__in=(Turn.State.ANALYSING, Turn.State.DRAFTING)).exists():
        return 1
    waiting = notice.conversation.deliveries.filter(status=Delivery.Status.PENDING)
    return max((min(max(seconds_to_wait(delivery), 1), 30) for delivery in waiting), default=0)
