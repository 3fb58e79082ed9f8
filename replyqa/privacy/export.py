"""All that is stored about one person, as one JSON document."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.contrib.admin.utils import NestedObjects
from django.core import serializers
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from audit.models import QualityAudit
from replyqa.agents.models import Agent
from replyqa.conversations.models import Contact, Conversation
from replyqa.core.sealing import SealedField
from replyqa.memory.models import Memory
from replyqa.privacy.selectors import contacts_named, conversations_of, messages_of
from safety.models import Assessment

EXPORTED = action("contact.exported", _("Exported a contact"))
FORMAT = 1
Json = dict[str, Any]


def contact_export(*, agent: Agent, contact_id: str, actor: Actor) -> Json:
    contacts = contacts_named(agent, contact_id)
    conversations = list(conversations_of(contacts).select_related("agent"))
    memories = Memory.objects.filter(contact__in=contacts).order_by("pk")
    for contact in contacts:
        event_record(EXPORTED, actor=actor, target=contact, agent_key=contact.agent_id)
    return {
        "format": FORMAT,
        "exported_at": timezone.now(),
        "contact": contact_id,
        "name": next((contact.name for contact in contacts if contact.name), ""),
        "conversations": [
            {
                "agent": one.agent.slug,
                "id": one.external_id,
                "group": one.is_group,
                "messages": list(messages_of(contacts, one).order_by("pk").values("author", "text", "created_at")),
            }
            for one in conversations
        ],
        "memories": list(memories.values("kind", "field", "text", "quote", "stated_at")),
        "records": _records(contacts, conversations),
    }


def _records(contacts: QuerySet[Contact], conversations: list[Conversation]) -> dict[str, list[Json]]:
    """The rows that erasure would delete, found as it finds them, so that a new table can't be forgotten."""
    private: Any = NestedObjects(DEFAULT_DB_ALIAS)  # Django's stubs mistype it.
    in_groups: Any = NestedObjects(DEFAULT_DB_ALIAS)
    for conversation in conversations:
        collector, messages = in_groups if conversation.is_group else private, messages_of(contacts, conversation)
        collector.collect(messages if conversation.is_group else [conversation])
        for keyed in (Assessment, QualityAudit):
            collector.collect(keyed.objects.filter(message_key__in=messages.values("pk")))
    for contact in contacts:
        private.collect(contact.evaluation_cases.all())
        private.collect([contact], collect_related=False)
    records: dict[str, list[Json]] = defaultdict(list)
    # In a group, what the gate was given holds other people's messages.
    for collector, withheld in ((private, ()), (in_groups, ("case",))):
        for model, rows in collector.model_objs.items():
            records[model._meta.label_lower] += _rows(model, [row.pk for row in rows], withheld)
    return dict(sorted(records.items()))


def _rows(model: type[Model], keys: list[int], withheld: tuple[str, ...]) -> Iterator[Json]:
    names = [one.name for one in model._meta.fields if not isinstance(one, SealedField) and one.name not in withheld]
    rows = model._default_manager.in_bulk(keys)
    for row in json.loads(serializers.serialize("json", [rows[key] for key in sorted(rows)], fields=names)):
        yield {"id": row["pk"], **row["fields"]}
