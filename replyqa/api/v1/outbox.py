from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.agents.keys import key_note_collection
from replyqa.api.access import BOTS, agents_of_key, key_of
from replyqa.api.fields import ExternalId
from replyqa.core.validation import validated
from replyqa.delivery.models import Channel, Delivery
from replyqa.delivery.outbox import outbox_acknowledge, outbox_waiting


class DeliverySerializer(serializers.Serializer[Delivery]):
    id = serializers.UUIDField(source="uid", help_text="The same as a turn's delivery_id.")
    agent = serializers.CharField(source="agent.slug")
    conversation = serializers.CharField(source="conversation.external_id")
    text = serializers.CharField(source="message.text")
    author = serializers.CharField(source="message.author")
    purpose = serializers.CharField()
    status = serializers.CharField()
    created_at = serializers.DateTimeField()


class OutboxQuerySerializer(serializers.Serializer[Any]):
    conversation = ExternalId(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=200, default=100)


class OutboxSerializer(serializers.Serializer[Any]):
    results = DeliverySerializer(many=True)


class Outbox(APIView):
    roles = BOTS

    @extend_schema(parameters=[OutboxQuerySerializer], responses=OutboxSerializer)
    def get(self, request: Request) -> Response:
        """What was approved or written later, in the order to show it, until it is acknowledged."""
        query = validated(OutboxQuerySerializer(data=request.query_params))
        key_note_collection(key_of(request))
        waiting = outbox_waiting(agents_of_key(request))
        if "conversation" in query:
            waiting = waiting.filter(conversation__external_id=query["conversation"])
        return Response(OutboxSerializer({"results": waiting[: query["limit"]]}).data)


class Acknowledge(APIView):
    roles = BOTS

    @extend_schema(request=None, responses=DeliverySerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Say that the customer was shown it. Saying so twice does no harm."""
        delivery = get_object_or_404(Delivery, uid=id, agent__in=agents_of_key(request), channel__kind=Channel.API)
        outbox_acknowledge(delivery=delivery)
        delivery.refresh_from_db()
        return Response(DeliverySerializer(delivery).data)
