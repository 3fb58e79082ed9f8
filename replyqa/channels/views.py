"""The one address that services call."""

import logging
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from replyqa.channels.adapter import Forged, adapter_of
from replyqa.channels.notices.news import channel_problem_record
from replyqa.core.errors import ServiceError
from replyqa.core.sealing import UnreadableSecret
from replyqa.delivery.errors import secrets_unreadable
from replyqa.delivery.models import Channel

logger = logging.getLogger(__name__)

STAMP_AT_MOST_EVERY = timedelta(seconds=5)


@csrf_exempt
@require_http_methods(["GET", "POST"])
def callback(request: HttpRequest, uid: UUID) -> HttpResponse:
    channels = Channel.objects.filter(enabled=True).exclude(kind=Channel.API).select_related("agent")
    channel = get_object_or_404(channels, uid=uid)
    try:
        response = adapter_of(channel).receive(request)
    except Forged:
        _stamp(channel, "refused_at")
        return HttpResponse("The signature does not match.", status=403, content_type="text/plain")
    except UnreadableSecret:
        channel_problem_record(channel=channel, error=secrets_unreadable())
        return HttpResponse(status=500)  # The one failure that both WeCom and Chatwoot send again.
    except ServiceError as error:
        logger.warning("Channel %s refused a callback: %s", channel.pk, error.code)
        return HttpResponse(error.message, status=error.status, content_type="text/plain; charset=utf-8")
    if channel.cause == secrets_unreadable().cause:
        channel_problem_record(channel=channel, error=None)
    _stamp(channel, "heard_at")
    return response


def _stamp(channel: Channel, field: str) -> None:
    """For the set-up page, which shows whether the service gets through."""
    now, last = timezone.now(), getattr(channel, field)
    if last is None or now - last > STAMP_AT_MOST_EVERY:
        with transaction.atomic():
            Channel.objects.filter(pk=channel.pk).update(**{field: now})
