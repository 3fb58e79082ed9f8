"""For apps whose users make their own agents and bring their own model keys."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import Role, key_of
from replyqa.api.fields import ExternalId
from replyqa.configuration.app_agents import SHOWN, app_agent_document, app_agent_save
from replyqa.configuration.contact_providers import (
    ContactProviderDocument,
    contact_provider_remove,
    contact_provider_set,
)
from replyqa.configuration.documents import AgentDocument
from replyqa.configuration.inheritance import OWN_LISTS, OWN_SETTINGS
from replyqa.core.validation import validated

APPS = (Role.APP,)


class AppAgentSerializer(AgentDocument):
    """A setting that is left out keeps its value, and a list that is given replaces the list."""

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        for name in OWN_LISTS:
            fields[name].write_only = False
        for name in ("slug", *SHOWN):
            fields[name].read_only, fields[name].required = True, False
        shown = {name: fields[name] for name in ("slug", *OWN_SETTINGS, *OWN_LISTS, *SHOWN)}
        return shown | {"version": serializers.IntegerField(read_only=True)}


class ContactPathSerializer(serializers.Serializer[Any]):
    id = ExternalId()


class OneAgent(APIView):
    roles = APPS

    @extend_schema(responses=AppAgentSerializer)
    def get(self, request: Request, slug: str) -> Response:
        return Response(app_agent_document(get_object_or_404(key_of(request).agent.children, slug=slug)))

    @extend_schema(request=AppAgentSerializer, responses={200: AppAgentSerializer, 201: AppAgentSerializer})
    def put(self, request: Request, slug: str) -> Response:
        """Create an agent of the app's own, or update one. Its other settings are those of the key's agent."""
        key = key_of(request)
        agent, is_new = app_agent_save(parent=key.agent, slug=slug, document=request.data, actor=key.actor)
        return Response(app_agent_document(agent), 201 if is_new else 200)


class ContactProvider(APIView):
    roles = APPS

    @extend_schema(request=ContactProviderDocument, responses={204: None})
    def put(self, request: Request, id: str) -> Response:
        """Use this provider for the contact's turns with any of the app's agents. It can't be read back."""
        key, contact_id = key_of(request), validated(ContactPathSerializer(data={"id": id}))["id"]
        contact_provider_set(agent=key.agent, contact_id=contact_id, document=request.data, actor=key.actor)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Forget it and its key. The contact's turns then use the operator's provider."""
        key = key_of(request)
        contact_provider_remove(agent=key.agent, contact_id=id, actor=key.actor)
        return Response(status=204)
