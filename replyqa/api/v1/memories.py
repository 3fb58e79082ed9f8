from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import READERS, REVIEWERS, Role, agents_of_key, key_of
from replyqa.api.fields import Code, Text
from replyqa.api.filters import MessageFilters
from replyqa.core.validation import validated
from replyqa.memory.models import TEXT_CHARACTERS, Memory
from replyqa.memory.services import memory_correct, memory_delete

# An app shows its users what their companions remember, and no other key reaches the agents that it made.
MAY_READ, MAY_CHANGE = (*READERS, Role.APP), (*REVIEWERS, Role.APP)


class MemorySerializer(serializers.Serializer[Memory]):
    id = serializers.IntegerField()
    agent = serializers.CharField(source="contact.agent.slug")
    contact = serializers.CharField(source="contact.external_id")
    kind = serializers.CharField(help_text=", ".join(Memory.Kind.values))
    field = Code(help_text="Of a profile fact, such as budget. `text` is then its value.")
    text = serializers.CharField()
    quote = serializers.CharField(help_text="The customer's own words.")
    conversation = serializers.CharField(source="message.conversation.external_id")
    message_id = serializers.IntegerField()
    corrected_by = Code()
    stated_at = serializers.DateTimeField(help_text="When it was last said or corrected.")
    created_at = serializers.DateTimeField()


class MemoryCorrectionSerializer(serializers.Serializer[Any]):
    text = Text(help_text=f"At most {TEXT_CHARACTERS} characters.")


class MemoryFilters(MessageFilters):
    agent = filters.CharFilter("contact__agent__slug")
    contact = filters.CharFilter("contact__external_id")  # In a group chat, that is not the conversation's contact.
    kind = filters.ChoiceFilter(choices=Memory.Kind.choices)


def memories_visible(request: Request) -> QuerySet[Memory]:
    memories = Memory.objects.filter(contact__agent__in=agents_of_key(request))
    return memories.select_related("contact__agent", "message__conversation")


class Memories(generics.ListAPIView[Memory]):
    """What the agent remembers of its contacts, newest first."""

    roles = MAY_READ
    queryset = Memory.objects.none()
    serializer_class = MemorySerializer
    filterset_class = MemoryFilters

    def get_queryset(self) -> QuerySet[Memory]:
        return memories_visible(self.request)


class OneMemory(APIView):
    @property
    def roles(self) -> Collection[str]:
        return MAY_READ if self.request.method in SAFE_METHODS else MAY_CHANGE

    @extend_schema(responses=MemorySerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(MemorySerializer(get_object_or_404(memories_visible(request), pk=id)).data)

    @extend_schema(request=MemoryCorrectionSerializer, responses=MemorySerializer)
    def patch(self, request: Request, id: int) -> Response:
        """Correct the memory. The summaries of its contact's conversations start again."""
        memory = get_object_or_404(memories_visible(request), pk=id)
        text = validated(MemoryCorrectionSerializer(data=request.data))["text"]
        return Response(MemorySerializer(memory_correct(memory=memory, text=text, actor=key_of(request).actor)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Delete the memory. The summaries of its contact's conversations start again."""
        memory_delete(memory=get_object_or_404(memories_visible(request), pk=id), actor=key_of(request).actor)
        return Response(status=status.HTTP_204_NO_CONTENT)
