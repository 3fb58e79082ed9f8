"""Channels and alert destinations, made through the product's own services."""

from django.urls import reverse

from audit.events import SYSTEM
from replyqa.channels.adapter import adapter_of
from replyqa.channels.notices.destinations import notifier_of
from replyqa.channels.services import channel_save, destination_save
from replyqa.delivery.boundaries import api_channel
from replyqa.delivery.models import Channel, Destination, Notice

SIGNING_SECRET = "whsec_cmVwbHlxYS1leGFtcGxlLWtleS0wMDAx"


def _valid(options):
    assert options.is_valid(), options.errors
    return options


def make_channel(agent, kind, service, *, served="", **options):
    """Connect a stand-in, with the allow-list off."""
    channel = Channel(agent=agent, kind=kind, name=kind)
    form = adapter_of(channel).options(service.form(kind) | options, connection=channel)
    service.callback_url = served + reverse("channel_callback", args=[channel.uid])
    return channel_save(channel=channel, options=_valid(form), actor=SYSTEM)


def make_reply_webhook(agent, url, **options):
    channel = api_channel(agent)
    form = adapter_of(channel).options({"url": url, "secret": SIGNING_SECRET} | options, connection=channel)
    return channel_save(channel=channel, options=_valid(form), actor=SYSTEM)


def make_destination(agent, kind, *, events=Notice.Kind.values, **options):
    destination = Destination(agent=agent, kind=kind, name=kind, events=list(events))
    form = notifier_of(destination).options({"language": "en"} | options, connection=destination)
    return destination_save(destination=destination, options=_valid(form), actor=SYSTEM)
