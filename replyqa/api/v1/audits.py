from typing import Any

from django.db.models import OuterRef, QuerySet
from rest_framework import generics, serializers

from audit.models import QualityAudit
from replyqa.api.access import READERS, agents_of_key
from replyqa.api.filters import MessageFilters
from replyqa.api.v1.checks import CheckResultSerializer, RemarkSerializer
from replyqa.api.v1.conversations import conversations_of


class AuditSerializer(serializers.Serializer[QualityAudit]):
    id = serializers.IntegerField()
    conversation = serializers.CharField()
    message = serializers.IntegerField(source="message_key", help_text="The id of the message being answered.")
    purpose = serializers.CharField(help_text="draft, rewrite, before_sending, or advice on a person's text.")
    reply = serializers.CharField()
    passed = serializers.BooleanField()
    quality_score = serializers.IntegerField()
    scenario = serializers.CharField()
    hard_failure_ids = serializers.ListField(source="verdict.hard_failure_ids", child=serializers.CharField())
    quality_checks = CheckResultSerializer(source="verdict.quality_checks", many=True)
    notes = RemarkSerializer(source="verdict.notes", many=True)
    case = serializers.DictField(help_text="What was judged. `replyqa verify` takes it as it is.")
    created_at = serializers.DateTimeField()


class AuditFilters(MessageFilters):
    row_column = "message_key"

    def by_failed_check(self, rows: QuerySet[Any], name: str, value: str) -> QuerySet[Any]:
        return rows.filter(failed_checks__check_id=value)


class Audits(generics.ListAPIView[QualityAudit]):
    """Every run of the gate, newest first."""

    roles = READERS
    queryset = QualityAudit.objects.none()
    serializer_class = AuditSerializer
    filterset_class = AuditFilters

    def get_queryset(self) -> QuerySet[QualityAudit]:
        conversation = conversations_of(self.request).filter(pk=OuterRef("conversation_key")).values("external_id")
        audits = QualityAudit.objects.filter(agent_key__in=agents_of_key(self.request))
        return audits.annotate(conversation=conversation).filter(conversation__isnull=False)
