"""Queueing work on a channel that is not a reply. Call with the conversation locked."""

from typing import Any

from replyqa.conversations.models import Alert
from replyqa.core.jobs import job_enqueue
from replyqa.delivery.models import Notice, Route
from replyqa.delivery.settling import NOTICE_JOB
from replyqa.review.models import Draft


def notice_queue(**fields: Any) -> None:
    job_enqueue(NOTICE_JOB, Notice.objects.create(**fields).pk)


def note_queue(*, route: Route, item: Draft | Alert) -> None:
    _errand_queue(route, Notice.Kind.NOTE, {"draft" if isinstance(item, Draft) else "alert": item.pk})


def hand_over_queue(*, route: Route) -> None:
    if not route.conversation.notices.filter(kind=Notice.Kind.HAND_OVER, status=Notice.Status.PENDING).exists():
        _errand_queue(route, Notice.Kind.HAND_OVER, {})


def _errand_queue(route: Route, kind: Notice.Kind, data: dict[str, int]) -> None:
    notice_queue(agent_id=route.conversation.agent_id, conversation=route.conversation, kind=kind, data=data)
