"""The agents that an app's key makes for the app's users."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from audit.events import Actor
from replyqa.agents.models import Agent
from replyqa.configuration.documents import AgentDocument, Document, agent_document
from replyqa.configuration.inheritance import INHERITED, OWN_LISTS, OWN_SETTINGS
from replyqa.configuration.services import agent_version_record
from replyqa.core.errors import Conflict, InvalidInput, ServiceError
from replyqa.core.validation import validated

SHOWN = ("mode", "profile", "on_hold", "region")  # The inherited settings that an app's own interface depends on.
OPERATORS_ONLY = (*INHERITED, "voters", "tools", "preset")


@transaction.atomic
def app_agent_save(*, parent: Agent, slug: str, document: Mapping[str, Any], actor: Actor) -> tuple[Agent, bool]:
    """Create or update one of the parent's agents. Returns it, and whether it is new."""
    # Locked, so that a new agent can't miss a change that is being made to its parent.
    parent = Agent.objects.select_for_update(no_key=True).get(pk=parent.pk)
    if parent.parent_id:
        raise ServiceError("nested_app", _("This key's agent was made by an app, so it can't have agents of its own."))
    present = Agent.objects.filter(slug=slug).first()
    if present and present.parent_id != parent.pk:
        raise _taken()
    settings = _own_settings(document, parent, slug)
    if present is None:
        settings = {"language": parent.language, "time_zone": parent.time_zone} | settings
    serializer = AgentDocument(present, data=settings)
    validated(serializer)
    try:
        agent = serializer.save(parent=parent)
    except IntegrityError:
        raise _taken() from None
    agent_version_record(agent=agent, actor=actor)
    agent.refresh_from_db()
    return agent, present is None


def app_agent_document(agent: Agent) -> Document:
    document = agent_document(agent)
    return {name: document[name] for name in ("slug", *OWN_SETTINGS, *OWN_LISTS, *SHOWN)} | {"version": agent.version}


def _own_settings(document: Mapping[str, Any], parent: Agent, slug: str) -> Document:
    """What a GET returned can be sent back. Any other word on an inherited setting is refused, not ignored."""
    if document.get("slug", slug) != slug:
        raise InvalidInput(_("The slug is the one in the address, and can't be changed."), field="slug")
    for name, value in document.items():
        if name in OPERATORS_ONLY and not (name in SHOWN and value == getattr(parent, name)):
            problem = _("The operator sets this. An app sets only: %s.") % ", ".join((*OWN_SETTINGS, *OWN_LISTS))
            raise InvalidInput(problem, field=name, code="operator_setting")
    return {name: value for name, value in document.items() if name not in (*SHOWN, "version")} | {"slug": slug}


def _taken() -> Conflict:
    return Conflict("slug_taken", _("This slug is taken. Choose another."), field="slug")
