from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import READERS, REVIEWERS, agents_of_key, key_of
from replyqa.api.fields import Code, Text
from replyqa.api.filters import MessageFilters
from replyqa.api.v1.outbox import DeliverySerializer
from replyqa.conversations.models import Conversation, Message
from replyqa.core.errors import InvalidInput
from replyqa.core.validation import validated
from replyqa.review.takeover import conversation_hand_back, conversation_take_over, manual_send

REQUEST_KEY_HEADER, REQUEST_KEY_LENGTH = "Idempotency-Key", 128


class ConversationSerializer(serializers.Serializer[Conversation]):
    id = serializers.CharField(source="external_id")
    contact = serializers.CharField(source="contact.external_id")
    kind = serializers.CharField(help_text="live, or sample for demo data.")
    group = serializers.BooleanField(source="is_group")
    language = serializers.CharField()
    stage = Code()
    safety_level = Code(help_text="The highest so far.")
    high_risk = serializers.BooleanField()
    taken_over_by = Code()
    created_at = serializers.DateTimeField()
    last_message_at = serializers.DateTimeField()


class MessageSerializer(serializers.Serializer[Message]):
    id = serializers.IntegerField()
    conversation = serializers.CharField(source="conversation.external_id")
    message_id = Code(source="external_id", help_text="The bot's own id for it.")
    role = serializers.CharField()
    author = serializers.CharField()
    text = serializers.CharField()
    metadata_json = serializers.DictField(help_text="On a customer's message, its safety analysis, in camelCase.")
    high_risk = serializers.BooleanField()
    withdrawn = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class ManualSendSerializer(serializers.Serializer[Any]):
    text = Text()


class ConversationFilters(MessageFilters):
    row_column, message_column = "pk", "conversation"


class OwnMessageFilters(MessageFilters):
    row_column = "pk"


def conversations_of(request: Request) -> QuerySet[Conversation]:
    return Conversation.objects.filter(agent__in=agents_of_key(request)).exclude(kind=Conversation.Kind.PLAYGROUND)


def _found(request: Request, external_id: str) -> Conversation:
    return get_object_or_404(conversations_of(request), external_id=external_id)


class Conversations(generics.ListAPIView[Conversation]):
    """Conversations, newest first. One matches a filter when any of its messages does."""

    roles = READERS
    queryset = Conversation.objects.none()
    serializer_class = ConversationSerializer
    filterset_class = ConversationFilters

    def get_queryset(self) -> QuerySet[Conversation]:
        return conversations_of(self.request).select_related("contact")


class OneConversation(APIView):
    roles = READERS

    @extend_schema(responses=ConversationSerializer)
    def get(self, request: Request, id: str) -> Response:
        return Response(ConversationSerializer(_found(request, id)).data)


class Messages(generics.ListAPIView[Message]):
    """What customers wrote and what they were sent, newest first."""

    roles = READERS
    queryset = Message.objects.none()
    serializer_class = MessageSerializer
    filterset_class = OwnMessageFilters

    def get_queryset(self) -> QuerySet[Message]:
        return Message.objects.filter(conversation__in=conversations_of(self.request)).select_related("conversation")


class Send(APIView):
    roles = REVIEWERS

    @extend_schema(
        request=ManualSendSerializer,
        responses=DeliverySerializer,
        parameters=[OpenApiParameter(REQUEST_KEY_HEADER, location="header", description="Makes a repeat harmless.")],
    )
    def post(self, request: Request, id: str) -> Response:
        """Send a person's own words. Only the send boundaries apply, and a waiting draft is retired."""
        request_key = request.headers.get(REQUEST_KEY_HEADER, "").strip('"')
        if len(request_key) > REQUEST_KEY_LENGTH:
            raise InvalidInput(f"The limit is {REQUEST_KEY_LENGTH} characters.", field=REQUEST_KEY_HEADER)
        delivery = manual_send(
            conversation_id=_found(request, id).pk,
            text=validated(ManualSendSerializer(data=request.data))["text"],
            actor=key_of(request).actor,
            request_key=request_key,
        )
        return Response(DeliverySerializer(delivery).data)


class TakeOver(APIView):
    roles = REVIEWERS

    @extend_schema(request=None, responses=ConversationSerializer)
    def post(self, request: Request, id: str) -> Response:
        """From now on the conversation's messages are analysed, and nothing is drafted."""
        conversation_take_over(conversation_id=_found(request, id).pk, actor=key_of(request).actor)
        return Response(ConversationSerializer(_found(request, id)).data)


class HandBack(APIView):
    roles = REVIEWERS

    @extend_schema(request=None, responses=ConversationSerializer)
    def post(self, request: Request, id: str) -> Response:
        """Let the agent answer again."""
        conversation_hand_back(conversation_id=_found(request, id).pk, actor=key_of(request).actor)
        return Response(ConversationSerializer(_found(request, id)).data)
