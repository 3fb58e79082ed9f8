from typing import Any
from uuid import UUID

import django_filters.rest_framework as filters
from django.db.models import OuterRef, QuerySet, Subquery
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import READERS, REVIEWERS, agents_of_key, key_of
from replyqa.api.fields import Code, Text
from replyqa.api.filters import MessageFilters
from replyqa.api.pagination import OldestFirst
from replyqa.conversations.models import Conversation, Message
from replyqa.core.validation import validated
from replyqa.review.actions import action_approve, action_refuse, action_settle
from replyqa.tools.models import ToolCall


class ToolCallSerializer(serializers.Serializer[ToolCall]):
    id = serializers.UUIDField(source="uid", help_text="The tool's server gets it as Idempotency-Key.")
    conversation = serializers.CharField(source="conversation.external_id")
    contact = serializers.CharField(source="contact.external_id")
    message = serializers.CharField(source="message.text", help_text="What the customer wrote that led to it.")
    last_message = serializers.CharField(help_text="What the customer wrote last, which may take the request back.")
    last_message_id = serializers.IntegerField()
    tool = serializers.CharField(source="name")
    action = Code(help_text="Its type. Null for a look-up.")
    arguments = serializers.DictField()
    status = serializers.ChoiceField(ToolCall.Status.values)
    reason = Code(help_text="Why it waits, was not run, or has no result.")
    result = serializers.JSONField(allow_null=True)
    http_status = serializers.IntegerField(allow_null=True)
    decided_by = Code()
    decided_at = serializers.DateTimeField(allow_null=True)
    note = serializers.CharField(source="decision_note")
    created_at = serializers.DateTimeField()


class ActionDecisionSerializer(serializers.Serializer[Any]):
    note = Text(required=False, allow_blank=True, help_text="For colleagues. The model never sees it.")


class ActionApprovalSerializer(ActionDecisionSerializer):
    last_message_id = serializers.IntegerField(
        min_value=0, max_value=2**63 - 1, help_text="As you saw it: 409 if the customer has written since."
    )


class ActionSettlementSerializer(ActionDecisionSerializer):
    succeeded = serializers.BooleanField(help_text="Whether the other system shows it as done.")


class ToolCallFilters(MessageFilters):
    status = filters.ChoiceFilter(choices=ToolCall.Status.choices)
    tool = filters.CharFilter("name")


def calls_of(request: Request) -> QuerySet[ToolCall]:
    written = Message.objects.filter(conversation=OuterRef("conversation"), author=Message.Author.CUSTOMER)
    last = written.order_by("-pk")[:1]
    return (
        ToolCall.objects.filter(agent__in=agents_of_key(request))
        .exclude(conversation__kind=Conversation.Kind.PLAYGROUND)
        .select_related("conversation", "contact", "message")
        .annotate(last_message=Subquery(last.values("text")), last_message_id=Subquery(last.values("pk")))
    )


def _as_it_stands(request: Request, uid: UUID, status: int = 200) -> Response:
    return Response(ToolCallSerializer(get_object_or_404(calls_of(request), uid=uid)).data, status)


def _decision(request: Request, uid: UUID, form: type[serializers.Serializer[Any]]) -> dict[str, Any]:
    call = get_object_or_404(calls_of(request), uid=uid)
    return {"call_id": call.pk, "actor": key_of(request).actor, **validated(form(data=request.data))}


class ToolCalls(generics.ListAPIView[ToolCall]):
    """The calls that the agent's model asked for, oldest first."""

    roles = READERS
    queryset = ToolCall.objects.none()
    serializer_class = ToolCallSerializer
    filterset_class = ToolCallFilters
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[ToolCall]:
        return calls_of(self.request)


class OneToolCall(APIView):
    roles = READERS

    @extend_schema(responses=ToolCallSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return _as_it_stands(request, id)


class Approve(APIView):
    roles = REVIEWERS

    @extend_schema(request=ActionApprovalSerializer, responses={202: ToolCallSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Run the action in the background. The reply is then written again with its result."""
        action_approve(**_decision(request, id, ActionApprovalSerializer))
        return _as_it_stands(request, id, 202)


class Refuse(APIView):
    roles = REVIEWERS

    @extend_schema(request=ActionDecisionSerializer, responses=ToolCallSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """The action is not run, and the reply is written again to say so."""
        action_refuse(**_decision(request, id, ActionDecisionSerializer))
        return _as_it_stands(request, id)


class Settle(APIView):
    roles = REVIEWERS

    @extend_schema(request=ActionSettlementSerializer, responses=ToolCallSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Record how an action with an unknown result went, after checking in the other system."""
        action_settle(**_decision(request, id, ActionSettlementSerializer))
        return _as_it_stands(request, id)
