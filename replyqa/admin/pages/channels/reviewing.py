"""What a channel adds to the reviewers' screens: its limits, the transfer button, and customers' attachments."""

import mimetypes
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import ADMINISTRATORS, DECIDERS, has_role, page, scoped, user_of
from replyqa.admin.panels import Subject
from replyqa.channels.adapter import adapter_of
from replyqa.channels.models import Attachment
from replyqa.channels.services import conversation_transfer
from replyqa.conversations.models import Conversation
from replyqa.conversations.services import is_channel_id
from replyqa.core.errors import ServiceError
from replyqa.delivery.boundaries import channel_of, standing_refusal
from replyqa.delivery.models import Delivery, Notice, Route

# Types that a browser shows without running anything. All else, SVG and HTML too, is only ever a download.
PLAYERS = {
    **dict.fromkeys(["image/jpeg", "image/png", "image/gif", "image/webp"], "img"),
    **dict.fromkeys(["audio/mpeg", "audio/mp4", "audio/ogg", "audio/wav", "audio/x-wav", "audio/webm"], "audio"),
    **dict.fromkeys(["video/mp4", "video/webm"], "video"),
}


def limits_context(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    conversation = subject.conversation
    channel = channel_of(conversation)
    route = conversation.route if is_channel_id(conversation.external_id) else None
    refusal, adapter = standing_refusal(conversation, channel), adapter_of(channel)
    stuck = list(conversation.deliveries.filter(status__in=Delivery.STUCK).order_by("-pk")[:5])
    if not (route or refusal or stuck):
        return None
    unfinished = Q(status=Notice.Status.PENDING) | Q(status__in=Notice.STUCK)
    transfer = route and conversation.notices.filter(unfinished, kind=Notice.Kind.HAND_OVER).order_by("pk").last()
    return {
        "adapter": adapter,
        "route": route,
        "refusal": refusal,
        "may_allow": refusal and refusal.details["boundary"] == "allow_list" and has_role(request, ADMINISTRATORS),
        "limits": adapter.limits(route) if route else [],
        "draft_bytes": len(subject.draft.text.encode()) if subject.draft else 0,
        "stuck": stuck,
        "transfer": transfer,
        "may_transfer": route and route.state == Route.State.BOT and adapter.hand_over_warning and not transfer,
    }


def attachments_context(request: HttpRequest, subject: Subject) -> dict[str, Any] | None:
    if not is_channel_id(subject.conversation.external_id):
        return None
    shown = Attachment.objects.filter(message__in=subject.messages).defer("content")
    return {"attachments": [(one, PLAYERS.get(one.content_type)) for one in shown]}


@page(DECIDERS)
@require_POST
def transfer(request: HttpRequest, pk: int) -> HttpResponse:
    conversation = get_object_or_404(scoped(request, Conversation.objects.all()), pk=pk)
    try:
        conversation_transfer(conversation_id=conversation.pk, actor=user_of(request).actor)
        messages.success(request, _("It will be transferred as soon as the replies on their way have gone."))
    except ServiceError as error:
        messages.error(request, error.message)
    return redirect("desk_conversation", pk)


@page(DECIDERS)
def attachment(request: HttpRequest, pk: int) -> HttpResponse:
    fetched = scoped(request, Attachment.objects.exclude(content_type=""), "message__conversation__agent")
    found = get_object_or_404(fetched, pk=pk)
    is_shown = found.content_type in PLAYERS
    name = f"{found.kind}-{found.pk}{mimetypes.guess_extension(found.content_type) or ''}"
    headers = {
        "Content-Type": found.content_type if is_shown else "application/octet-stream",
        "Content-Disposition": content_disposition_header(not is_shown, name),
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(bytes(found.content), headers=headers)
