import uuid
from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import ADMINISTRATORS, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.channels.setting_up import ChannelForm, delete_run, form_page, test_run
from replyqa.agents.models import Agent
from replyqa.channels.adapter import Adapter, adapter_of, adapters
from replyqa.channels.services import channel_save, sender_allow, senders_blocked
from replyqa.conversations.models import Contact, Message
from replyqa.delivery.boundaries import api_channel
from replyqa.delivery.models import Channel

BLOCKED_SHOWN = 30


def _channels(request: HttpRequest) -> QuerySet[Channel]:
    return scoped(request, Channel.objects.select_related("agent"))


def troubled(request: HttpRequest) -> int:
    return _channels(request).filter(enabled=True).exclude(cause="").count()


@page(ADMINISTRATORS)
def listing(request: HttpRequest) -> HttpResponse:
    connected = _channels(request).exclude(kind=Channel.API).order_by("agent", "pk")
    api_channels = {one.agent_id: one for one in _channels(request).filter(kind=Channel.API, agent__parent=None)}
    agents = scoped(request, Agent.objects.filter(parent=None).order_by("pk"), "pk")
    context = {
        "title": _("Channels"),
        "kinds": [(kind, adapter.label) for kind, adapter in adapters().items() if kind != Channel.API],
        "channels": [adapter_of(channel) for channel in connected],
        "agents": [(agent, api_channels.get(agent.pk)) for agent in agents],
    }
    return render_page(request, "channels/channels.html", context)


@page(ADMINISTRATORS)
def add(request: HttpRequest, kind: str) -> HttpResponse:
    if kind == Channel.API or kind not in adapters():
        raise Http404
    adapter = adapters()[kind]
    channel = Channel(kind=kind, name=str(adapter.label), allow_list_on=adapter.allow_list_by_default)
    # Services want the URL before they give the secrets, so the empty form shows it, and sends it back.
    with suppress(ValueError):
        channel.uid = uuid.UUID(request.POST.get("uid", ""))
    if Channel.objects.filter(uid=channel.uid).exists():
        return redirect("channel_edit", get_object_or_404(_channels(request), uid=channel.uid).pk)  # A second click.
    return _form(request, channel)


@page(ADMINISTRATORS)
def api(request: HttpRequest, pk: int) -> HttpResponse:
    agent = get_object_or_404(scoped(request, Agent.objects.all(), "pk"), pk=pk)
    return redirect("channel_edit", api_channel(agent).pk)


@page(ADMINISTRATORS)
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    return _form(request, get_object_or_404(_channels(request), pk=pk))


def _form(request: HttpRequest, channel: Channel) -> HttpResponse:
    adapter, actor = adapter_of(channel), user_of(request).actor
    options = adapter.options(request.POST or None, connection=channel)
    base = settings.REPLYQA_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    return form_page(
        request,
        ChannelForm(request, channel),
        options,
        lambda changed: channel_save(channel=channel, options=options, actor=actor, changed=changed),
        area="channel",
        title=f"{channel.agent.name}: {channel.name}" if channel.pk else adapter.label,
        adapter=adapter,
        callback_url=channel.kind != Channel.API and base + reverse("channel_callback", args=[channel.uid]),
        can_test=channel.pk and type(adapter).test is not Adapter.test and adapter.pushes,
        blocked=_blocked(channel) if channel.pk else [],
    )


def _blocked(channel: Channel) -> list[Contact]:
    """Each with their latest words, since a WeChat user's id tells nobody who they are."""
    latest = Message.objects.filter(sender=OuterRef("pk")).order_by("-pk")
    senders = senders_blocked(channel).annotate(
        words=Subquery(latest.values("text")[:1]), wrote_at=Subquery(latest.values("created_at")[:1])
    )
    return list(senders.exclude(wrote_at=None).order_by("-wrote_at")[:BLOCKED_SHOWN])


@page(ADMINISTRATORS)
@require_POST
def test(request: HttpRequest, pk: int) -> HttpResponse:
    test_run(request, adapter_of(get_object_or_404(_channels(request), pk=pk)).test)
    return redirect("channel_edit", pk)


@page(ADMINISTRATORS)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    return delete_run(request, get_object_or_404(_channels(request), pk=pk), "channel")


@page(ADMINISTRATORS)
@require_POST
def allow(request: HttpRequest, pk: int, contact: int) -> HttpResponse:
    channel = get_object_or_404(_channels(request), pk=pk)
    sender = get_object_or_404(channel.agent.contacts, pk=contact, external_id__startswith=channel.prefix)
    sender_allow(channel=channel, contact=sender, actor=user_of(request).actor)
    messages.success(
        request, _("This sender can be answered now. A draft that was held for them still needs approval.")
    )
    back = request.POST.get("next", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back) if is_ours else redirect("channel_edit", pk)
