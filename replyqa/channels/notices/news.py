"""Turning what happened into notices, in the transaction in which it happened."""

from typing import Any

from django.db import transaction

from replyqa.agents.models import Agent
from replyqa.channels.adapter import adapter_of
from replyqa.channels.links import public_url, review_url
from replyqa.channels.notices.destinations import DESTINATIONS
from replyqa.channels.notices.errands import notice_queue
from replyqa.conversations.models import Alert, Conversation, Priority
from replyqa.conversations.services import is_channel_id
from replyqa.core.signals import News
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Channel, Delivery, Destination, Notice, Route
from replyqa.review.models import Draft

Subject = Draft | Alert | Delivery


def news_receive(sender: News, conversation: Conversation, subject: Subject, **kwargs: Any) -> None:
    if conversation.kind != Conversation.Kind.LIVE:
        return
    agent = conversation.agent
    if is_channel_id(conversation.external_id):
        route = Route.objects.select_related("channel").get(conversation=conversation)
        route.conversation = conversation
        if isinstance(subject, Alert) and subject.kind == Alert.Kind.CUSTOMER_WAITING:
            if route.state == Route.State.STAFF and sender is not News.OVERDUE:
                return  # Staff have that message before them, in the service's own client.
        elif not isinstance(subject, Delivery) and sender is not News.OVERDUE and agent.mode != Agent.Mode.SHADOW:
            adapter_of(route.channel).waiting(route, subject)
    destinations = _subscribed(agent, sender)
    if destinations and sender is News.HELD and isinstance(subject, Draft) and _continues_a_wait(subject):
        destinations = [one for one in destinations if not DESTINATIONS[one.kind].for_people]
    for destination in destinations:
        data = {"agent": agent.slug, "conversation": conversation.external_id, **_described(subject)}
        notice_queue(agent=agent, conversation=conversation, destination=destination, kind=sender.value, data=data)


@transaction.atomic
def channel_problem_record(*, channel: Channel, error: SendError | None) -> None:
    """Show on the channel's page that it can't fetch messages, or can again. People are told when it begins."""
    row = Channel.objects.filter(pk=channel.pk)
    if error is None:
        row.update(cause="", detail="")
        return
    began = row.filter(cause="").update(cause=error.cause)
    row.update(cause=error.cause, detail=error.detail)
    kind = Notice.Kind.CHANNEL_FAILED
    for destination in _subscribed(channel.agent, kind) if began else ():
        data = {"agent": channel.agent.slug, "channel": channel.name, "cause": error.cause, "detail": error.detail}
        data["url"] = public_url("channel_edit", channel.pk)
        notice_queue(agent=channel.agent, destination=destination, kind=kind, data=data)


def _subscribed(agent: Agent, event: str) -> list[Destination]:
    destinations = Destination.objects.filter(enabled=True, agent__in=[agent.pk, agent.parent_id or agent.pk])
    return [destination for destination in destinations if event in destination.events]


def _continues_a_wait(draft: Draft) -> bool:
    """It replaced a draft that people were told of, and is no more urgent than that one."""
    earlier = draft.conversation.drafts.filter(waiting_since=draft.waiting_since).exclude(pk=draft.pk)
    return earlier.filter(priority__lte=draft.priority).exists()


def _described(subject: Subject) -> dict[str, Any]:
    if isinstance(subject, Delivery):
        return {
            "delivery_id": str(subject.uid),
            "status": subject.status,
            "cause": subject.cause,
            "detail": subject.detail,
            "url": public_url("admin:delivery_delivery_change", subject.pk),
        }
    if isinstance(subject, Draft):
        own: dict[str, Any] = {"draft_id": str(subject.uid), "hold_reason": subject.hold_reason}
    else:
        own = {"alert_id": subject.pk, "alert_kind": subject.kind}
    priority = Priority(subject.priority).name.lower()
    return own | {"priority": priority, "due_at": subject.due_at.isoformat(), "url": review_url(subject)}
