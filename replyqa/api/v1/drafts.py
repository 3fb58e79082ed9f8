from typing import Any
from uuid import UUID

import django_filters.rest_framework as filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import REVIEWERS, agents_of_key, key_of
from replyqa.api.fields import Code, Text
from replyqa.api.filters import MessageFilters
from replyqa.api.pagination import OldestFirst
from replyqa.api.v1.checks import GateResultSerializer
from replyqa.conversations.models import Priority, QueueItem
from replyqa.core.validation import validated
from replyqa.review.decisions import draft_approve, draft_regenerate, draft_reject
from replyqa.review.models import Draft, HoldReason


class QueueItemSerializer(serializers.Serializer[Any]):
    conversation = serializers.CharField(source="conversation.external_id")
    message = serializers.CharField(source="message.text", help_text="What the customer wrote.")
    status = serializers.CharField()
    priority = serializers.SerializerMethodField(help_text="crisis, high, normal or routine.")
    due_at = serializers.DateTimeField()
    decided_by = Code()
    decided_at = serializers.DateTimeField(allow_null=True)
    created_at = serializers.DateTimeField()

    def get_priority(self, item: QueueItem) -> str:
        return Priority(item.priority).name.lower()


class DraftSerializer(QueueItemSerializer):
    id = serializers.UUIDField(source="uid")
    text = serializers.CharField()
    revision = serializers.IntegerField()
    hold_reason = serializers.CharField()
    fallback_reason = Code()
    requires_human = serializers.BooleanField()
    regenerating = serializers.BooleanField()
    evidence = serializers.ListField(source="case.evidence", child=serializers.DictField(), default=list)
    quality = GateResultSerializer(source="audit.verdict", allow_null=True)
    delivery_id = serializers.UUIDField(source="delivery.uid", allow_null=True)


class ApprovalSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(help_text="The revision that you saw.")
    text = Text(required=False, allow_null=True, help_text="An edit, sent in the draft's place.")
    override_reason = Text(required=False, allow_blank=True, help_text="Sends a draft that fails the gate.")
    take_on_follow_up = serializers.BooleanField(required=False, help_text="Makes the draft's promise your to-do.")
    follow_up_due_at = serializers.DateTimeField(required=False, allow_null=True)


class RejectionSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(required=False, allow_null=True)
    reason = Text(required=False, allow_blank=True)


class RegenerationSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    instruction = Text(required=False, allow_blank=True)


class DraftFilters(MessageFilters):
    status = filters.ChoiceFilter(choices=Draft.Status.choices)
    hold_reason = filters.ChoiceFilter(choices=HoldReason.choices)


def drafts_of(request: Request) -> QuerySet[Draft]:
    drafts = Draft.objects.filter(agent__in=agents_of_key(request))
    return drafts.select_related("conversation", "message", "audit", "delivery")


def _as_it_stands(request: Request, uid: UUID, status: int = 200) -> Response:
    return Response(DraftSerializer(get_object_or_404(drafts_of(request), uid=uid)).data, status)


def _decision(request: Request, uid: UUID, form: type[serializers.Serializer[Any]]) -> dict[str, Any]:
    draft = get_object_or_404(drafts_of(request), uid=uid)
    return {"draft_id": draft.pk, "actor": key_of(request).actor, **validated(form(data=request.data))}


class Drafts(generics.ListAPIView[Draft]):
    """Replies that were held, oldest first."""

    roles = REVIEWERS
    queryset = Draft.objects.none()
    serializer_class = DraftSerializer
    filterset_class = DraftFilters
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Draft]:
        return drafts_of(self.request)


class OneDraft(APIView):
    roles = REVIEWERS

    @extend_schema(responses=DraftSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        return _as_it_stands(request, id)


class Approve(APIView):
    roles = REVIEWERS

    @extend_schema(request=ApprovalSerializer, responses=DraftSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        """Send the draft, or an edit of it. An unedited draft must pass the gate again, or be overridden."""
        draft_approve(**_decision(request, id, ApprovalSerializer))
        return _as_it_stands(request, id)


class Reject(APIView):
    roles = REVIEWERS

    @extend_schema(request=RejectionSerializer, responses=DraftSerializer)
    def post(self, request: Request, id: UUID) -> Response:
        draft_reject(**_decision(request, id, RejectionSerializer))
        return _as_it_stands(request, id)


class Regenerate(APIView):
    roles = REVIEWERS

    @extend_schema(request=RegenerationSerializer, responses={202: DraftSerializer})
    def post(self, request: Request, id: UUID) -> Response:
        """Have the model write it again. The new revision waits for a decision too."""
        draft_regenerate(**_decision(request, id, RegenerationSerializer))
        return _as_it_stands(request, id, 202)
