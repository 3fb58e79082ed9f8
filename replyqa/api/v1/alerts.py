from typing import Any

import django_filters.rest_framework as filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import READERS, REVIEWERS, agents_of_key, key_of
from replyqa.api.fields import Text
from replyqa.api.filters import MessageFilters
from replyqa.api.pagination import OldestFirst
from replyqa.api.v1.drafts import QueueItemSerializer
from replyqa.conversations.alerts import alert_close
from replyqa.conversations.models import Alert
from replyqa.core.validation import validated


class AlertSerializer(QueueItemSerializer):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    message_id = serializers.IntegerField(help_text="The message that raised it last.")
    note = serializers.CharField(source="decision_note")


class ClosingSerializer(serializers.Serializer[Any]):
    note = Text(default="", allow_blank=True, help_text="What was done. Required where someone's safety was at stake.")
    message_id = serializers.IntegerField(required=False, help_text="As you saw it: 409 if it was raised again since.")


class AlertFilters(MessageFilters):
    status = filters.ChoiceFilter(choices=Alert.Status.choices)
    kind = filters.ChoiceFilter(choices=Alert.Kind.choices)


def alerts_of(request: Request) -> QuerySet[Alert]:
    return Alert.objects.filter(agent__in=agents_of_key(request)).select_related("conversation", "message")


class Alerts(generics.ListAPIView[Alert]):
    """Calls for a person to look at a conversation, oldest first."""

    roles = READERS
    queryset = Alert.objects.none()
    serializer_class = AlertSerializer
    filterset_class = AlertFilters
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Alert]:
        return alerts_of(self.request)


class Close(APIView):
    roles = REVIEWERS

    @extend_schema(request=ClosingSerializer, responses=AlertSerializer)
    def post(self, request: Request, id: int) -> Response:
        alert = get_object_or_404(alerts_of(request), pk=id)
        given = validated(ClosingSerializer(data=request.data))
        alert.message_id = given.get("message_id", alert.message_id)
        alert_close(alert=alert, note=given["note"], actor=key_of(request).actor)
        return Response(AlertSerializer(alerts_of(request).get(pk=id)).data)
