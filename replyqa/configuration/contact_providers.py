"""A contact's own model provider. It is kept on the app's agent, and serves all the agents that the app made."""

import uuid
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent, Provider
from replyqa.conversations.models import Contact
from replyqa.core.sealing import seal
from replyqa.core.validation import StrictSerializer, validated
from replyqa.net.guard import is_plainly_refused

SET = action("contact.provider_set", _("Set a contact's own provider"))
REMOVED = action("contact.provider_removed", _("Removed a contact's own provider"))

LONGEST_DEADLINE = 60


class ContactProviderDocument(StrictSerializer, serializers.ModelSerializer[Provider]):
    api_key = serializers.RegexField(
        r"^[\x21-\x7e]*$",
        max_length=2000,
        allow_blank=True,
        write_only=True,
        error_messages={"invalid": "A key is plain ASCII with no spaces."},
    )
    timeout = serializers.FloatField(min_value=0.1, max_value=LONGEST_DEADLINE, required=False)

    class Meta:
        model = Provider
        fields = [
            "base_url",
            "api_key",
            "model",
            "wire_api",
            "output_method",
            "reasoning_effort",
            "temperature",
            "extra_body",
            "timeout",
        ]

    def validate_base_url(self, url: str) -> str:
        parts = urlsplit(url)
        if "@" in parts.netloc:
            raise serializers.ValidationError("Put the key in api_key, not in the address.")
        if is_plainly_refused(parts.hostname or ""):
            raise serializers.ValidationError("This address is private.", code="private_address")
        return url


@transaction.atomic
def contact_provider_set(*, agent: Agent, contact_id: str, document: Mapping[str, Any], actor: Actor) -> None:
    """Replace it whole, so that a stored key is never sent to a new address."""
    settings = validated(ContactProviderDocument(data=document))
    contact = Contact.objects.select_for_update(no_key=True).get_or_create(agent=agent, external_id=contact_id)[0]
    _drop(contact)
    contact.provider = Provider.objects.create(
        name=f"contact-{uuid.uuid4().hex}",
        is_contacts_own=True,
        sealed_api_key=seal(settings.pop("api_key")),
        **settings,
    )
    contact.save(update_fields=["provider"])
    event_record(SET, actor=actor, target=contact, agent_key=agent.pk)


@transaction.atomic
def contact_provider_remove(*, agent: Agent, contact_id: str, actor: Actor) -> None:
    contact = agent.contacts.select_for_update(no_key=True).filter(external_id=contact_id).first()
    if contact and contact.provider_id:
        _drop(contact)
        event_record(REMOVED, actor=actor, target=contact, agent_key=agent.pk)


def _drop(contact: Contact) -> None:
    Provider.objects.filter(contact=contact, is_contacts_own=True).delete()
