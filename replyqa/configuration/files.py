"""Providers and agents as TOML. Secrets are read from the environment, and never written."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import tomli_w
from django.db import transaction
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent, Provider
from replyqa.configuration.documents import Document, agent_document
from replyqa.configuration.services import agent_save
from replyqa.core.errors import InvalidInput
from replyqa.core.sealing import seal
from replyqa.core.toml import toml_read
from replyqa.core.validation import StrictSerializer, validated

PROVIDER_LOADED = action("provider.loaded", _("Loaded a provider from a file"))
TABLES = {"provider": "name", "agent": "slug"}


class ProviderDocument(StrictSerializer, serializers.ModelSerializer[Provider]):
    backup = serializers.SlugRelatedField(
        "name", queryset=Provider.objects.filter(is_contacts_own=False), allow_null=True, required=False
    )
    api_key_env = serializers.CharField(source="sealed_api_key", required=False, write_only=True)

    class Meta:
        model = Provider
        exclude = ["id", "sealed_api_key", "is_contacts_own"]

    def validate_api_key_env(self, variable: str) -> str:
        if variable not in os.environ:
            # The value is not echoed: it may be the key itself, pasted by mistake.
            raise serializers.ValidationError("No environment variable of that name is set.")
        return seal(os.environ[variable])


@transaction.atomic
def settings_load(*, text: str, actor: Actor) -> list[Agent]:
    """All of the file takes effect, or none of it."""
    tables = _tables(text)
    # A provider may name one further down as its second, so all are made before any is linked.
    for skipped in ("backup", ""):
        for number, table in enumerate(tables["provider"], 1):
            with _naming("provider", number, table):
                provider = _provider_save({name: value for name, value in table.items() if name != skipped})
            if skipped:
                event_record(PROVIDER_LOADED, actor=actor, target=provider, agent_key=None)
    agents = []
    for number, table in enumerate(tables["agent"], 1):
        with _naming("agent", number, table):
            if Agent.objects.filter(slug=str(table.get("slug"))).exclude(parent=None).exists():
                raise InvalidInput("An app made an agent with this slug. Choose another.", field="slug")
            agents.append(agent_save(document=table, actor=actor))
    return agents


def settings_dump() -> str:
    providers = Provider.objects.filter(is_contacts_own=False).order_by("pk")
    documents = [
        *(("provider", dict(ProviderDocument(provider).data)) for provider in providers),
        *(("agent", agent_document(agent)) for agent in Agent.objects.filter(parent=None).order_by("pk")),
    ]
    # TOML has no null. An empty string reads back as one.
    tables = [
        {kind: [{name: "" if value is None else value for name, value in one.items()}]} for kind, one in documents
    ]
    return "\n".join(tomli_w.dumps(table, multiline_strings=True) for table in tables)


def _tables(text: str) -> dict[str, list[Document]]:
    tables = toml_read(text)
    if not tables:
        raise InvalidInput("There is no [[agent]] table in it.")
    for kind, rows in tables.items():
        if kind not in TABLES or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise InvalidInput("Expected only [[agent]] and [[provider]] tables, in double brackets.", field=kind)
        names = [row[TABLES[kind]] for row in rows if TABLES[kind] in row]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InvalidInput(f"{repeated[0]!r} is in the file twice.", field=kind)
    return {kind: tables.get(kind, []) for kind in TABLES}


def _provider_save(table: Document) -> Provider:
    present = Provider.objects.filter(name=str(table.get("name")), is_contacts_own=False).first()
    if table.get("temperature") == "":
        table = table | {"temperature": None}
    serializer = ProviderDocument(present, data=table, partial=present is not None)
    validated(serializer)
    provider: Provider = serializer.save()
    return provider


@contextmanager
def _naming(kind: str, number: int, table: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        error.field = f"{kind} {table.get(TABLES[kind], number)!r}, {error.field}"
        raise
