"""Setting up channels and alert destinations, and what reviewers can do on a channel."""

import json
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Substr
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.channels.adapter import adapter_of
from replyqa.channels.notices.errands import hand_over_queue
from replyqa.channels.options import Options
from replyqa.channels.wecom.sync import SYNC_JOB
from replyqa.conversations.models import Contact
from replyqa.conversations.services import conversation_lock
from replyqa.core.errors import Conflict, ServiceError
from replyqa.core.jobs import job_enqueue
from replyqa.core.sealing import seal
from replyqa.delivery.models import Channel, Connection, Delivery, Destination, Route
from replyqa.delivery.outbox import PUSH_JOB

CHANNEL_SAVED = action("channel.saved", _("Saved a channel"))
CHANNEL_DELETED = action("channel.deleted", _("Deleted a channel"))
SENDER_ALLOWED = action("channel.sender_allowed", _("Put a sender on the allow-list"))
DESTINATION_SAVED = action("destination.saved", _("Saved an alert destination"))
DESTINATION_DELETED = action("destination.deleted", _("Deleted an alert destination"))
TRANSFERRED = action("conversation.transferred", _("Transferred the conversation to staff"))


@transaction.atomic
def channel_save(*, channel: Channel, options: Options, actor: Actor, changed: Sequence[str] = ()) -> Channel:
    """`options` has been validated. `changed` names fields for the audit trail."""
    _store(channel, options)
    event_record(CHANNEL_SAVED, actor=actor, target=channel, agent_key=channel.agent_id, fields=sorted(changed))
    # What waited for the right settings needn't wait for the next message.
    for account in channel.service_accounts.all():
        job_enqueue(SYNC_JOB, account.pk)
    if adapter_of(channel).pushes:
        waiting = channel.deliveries.filter(status=Delivery.Status.PENDING)
        for conversation_id in sorted(set(waiting.values_list("conversation", flat=True))):
            job_enqueue(PUSH_JOB, conversation_id)
    return channel


@transaction.atomic
def destination_save(
    *, destination: Destination, options: Options, actor: Actor, changed: Sequence[str] = ()
) -> Destination:
    _store(destination, options)
    agent_key = destination.agent_id
    event_record(DESTINATION_SAVED, actor=actor, target=destination, agent_key=agent_key, fields=sorted(changed))
    return destination


def _store(connection: Connection, options: Options) -> None:
    if type(connection)._default_manager.filter(pk=connection.pk, enabled=False).exists():
        connection.enabled_at = timezone.now()
    connection.settings = options.settings()
    connection.sealed_secrets = seal(json.dumps(secrets)) if (secrets := options.secrets()) else ""
    connection.cause = connection.detail = ""
    connection.save()


@transaction.atomic
def connection_delete(*, connection: Connection, actor: Actor) -> None:
    if isinstance(connection, Channel) and (connection.kind == Channel.API or connection.routes.exists()):
        raise ServiceError("channel_in_use", gettext("This channel has conversations. Switch it off instead."))
    deleted = CHANNEL_DELETED if isinstance(connection, Channel) else DESTINATION_DELETED
    event_record(deleted, actor=actor, target=connection, agent_key=connection.agent_id, kind=connection.kind)
    connection.delete()


def senders_blocked(channel: Channel) -> QuerySet[Contact]:
    """Who has written on this channel and can't be answered."""
    contacts = channel.agent.contacts.all() if channel.allow_list_on else Contact.objects.none()
    if channel.prefix:
        contacts = contacts.filter(external_id__startswith=channel.prefix)
    else:
        contacts = contacts.filter(conversations__route=None, conversations__kind="live").distinct()
    own_ids = contacts.annotate(own_id=Substr("external_id", len(channel.prefix) + 1))
    return own_ids.exclude(own_id__in=channel.allow_list)


@transaction.atomic
def sender_allow(*, channel: Channel, contact: Contact, actor: Actor) -> None:
    """Drafts that were held for this sender stay held, and can now be approved."""
    channel = Channel.objects.select_for_update(no_key=True).get(pk=channel.pk)
    if (own_id := contact.external_id.removeprefix(channel.prefix)) not in channel.allow_list:
        channel.allow_list.append(own_id)
        channel.save(update_fields=["allow_list"])
        event_record(SENDER_ALLOWED, actor=actor, target=channel, agent_key=channel.agent_id, contact=contact.pk)


@transaction.atomic
def conversation_transfer(*, conversation_id: int, actor: Actor) -> None:
    """Give the conversation to the service's own staff, once the replies on their way have gone."""
    conversation = conversation_lock(conversation_id)
    route = Route.objects.filter(conversation=conversation).first()
    if route is None or not adapter_of(route.channel).hand_over_warning:
        raise ServiceError("no_transfer", gettext("This channel has no staff to transfer to."))
    if route.state != Route.State.BOT:
        raise Conflict("not_with_bot", gettext("This conversation is with staff already, or has ended."))
    if not route.channel.enabled:
        raise ServiceError("switched_off", gettext("This channel is switched off."))
    hand_over_queue(route=route)
    event_record(TRANSFERRED, actor=actor, target=conversation, agent_key=conversation.agent_id)
