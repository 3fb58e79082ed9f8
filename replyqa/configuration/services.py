"""Changing an agent's settings. Each change is a numbered version and an audit event."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent, AgentVersion
from replyqa.configuration.documents import AgentDocument, agent_document
from replyqa.configuration.inheritance import settings_inherit
from replyqa.configuration.presets import preset
from replyqa.core.jobs import job_enqueue
from replyqa.core.validation import validated

CREATED = action("agent.created", _("Created an agent"))
CHANGED = action("agent.changed", _("Changed an agent's settings"))
RESTORED = action("agent.restored", _("Restored an agent's version"))

HEIRS_JOB = "agent.record_heirs_versions"


@transaction.atomic
def agent_save(*, document: Mapping[str, Any], actor: Actor) -> Agent:
    """Create the agent with this slug, or update it. `preset` in the document names the settings to start from."""
    settings = dict(document)
    if "preset" in settings:
        settings = preset(settings.pop("preset")) | settings
    present = Agent.objects.select_for_update(no_key=True).filter(slug=str(settings.get("slug"))).first()
    serializer = AgentDocument(present, data=settings)
    validated(serializer)
    agent = serializer.save()
    agent_version_record(agent=agent, actor=actor)
    return agent


@transaction.atomic
def agent_version_record(*, agent: Agent, actor: Actor) -> AgentVersion:
    """Call after any change to the agent, its stages, tools, guardrails or typed knowledge. No change, no version."""
    stored = Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    if stored.parent:
        settings_inherit(parent=stored.parent, heirs=Agent.objects.filter(pk=stored.pk))
        stored.refresh_from_db()
    document, latest = agent_document(stored), stored.versions.order_by("number").last()
    if latest is None or latest.document != document:
        changed = [name for name in document if latest and latest.document.get(name) != document[name]]
        number = latest.number + 1 if latest else 1
        event_record(
            CHANGED if latest else CREATED,
            actor=actor,
            target=stored,
            agent_key=stored.pk,
            version=number,
            fields=changed,
        )
        latest = stored.versions.create(number=number, document=document, created_by=actor.name)
        if settings_inherit(parent=stored, heirs=stored.children.all(), names=changed):
            job_enqueue(HEIRS_JOB, stored.pk)
    agent.version = latest.number
    agent.save(update_fields=["version"])
    return latest


@transaction.atomic
def agent_version_restore(*, version: AgentVersion, actor: Actor) -> Agent:
    """Make the old settings the newest version. The versions between are kept."""
    agent = agent_save(document=version.document | {"slug": version.agent.slug}, actor=actor)
    event_record(
        RESTORED, actor=actor, target=agent, agent_key=agent.pk, restored=version.number, version=agent.version
    )
    return agent
