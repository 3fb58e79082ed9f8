from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audit import gate
from replyqa.agents.selectors import agent_policy
from replyqa.api.access import ANY_ROLE, key_of
from replyqa.api.fields import Text
from replyqa.core.limits import EVIDENCE_ITEMS, HISTORY_MESSAGES
from replyqa.core.validation import validated


class EvidenceSerializer(serializers.Serializer[Any]):
    """Describes the shape for the schema. The gate itself does the checking."""

    kind = serializers.ChoiceField(["tool", "knowledge", "profile", "action"])
    content = serializers.JSONField(required=False, allow_null=True, help_text="Text or any JSON.")
    status = serializers.ChoiceField(["ok", "empty", "error", "unknown"], required=False, allow_null=True)
    name = serializers.CharField(required=False, allow_null=True, allow_blank=True)
    action = serializers.ChoiceField(gate.ACTIONS, required=False, allow_null=True)


class EvidenceList(serializers.ListField):
    def __init__(self) -> None:
        super().__init__(child=EvidenceSerializer(), max_length=EVIDENCE_ITEMS, required=False, allow_null=True)

    def to_internal_value(self, data: Any) -> list[Any]:
        gate.check_evidence(data)
        return list(data)


class CaseSerializer(serializers.Serializer[Any]):
    id = serializers.JSONField(required=False, allow_null=True, help_text="Text or a number, returned in the verdict.")
    messages = serializers.ListField(
        child=serializers.DictField(), max_length=HISTORY_MESSAGES, help_text="In OpenAI chat format, oldest first."
    )
    reply = Text(allow_blank=True, allow_null=True, help_text='Empty means "say nothing".')
    evidence = EvidenceList()
    requires_human = serializers.BooleanField(required=False, allow_null=True)
    stage = serializers.CharField(required=False, allow_null=True, allow_blank=True)
    now = serializers.CharField(required=False, allow_null=True, allow_blank=True, help_text="In ISO 8601.")
    profile = serializers.ChoiceField(gate.PROFILES, required=False, allow_null=True, help_text="Default: the agent's.")


class RemarkSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    note = serializers.CharField()
    spans = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))


class CheckResultSerializer(RemarkSerializer):
    passed = serializers.BooleanField()
    weight = serializers.IntegerField()
    hard = serializers.BooleanField()


class GateResultSerializer(serializers.Serializer[Any]):
    passed = serializers.BooleanField()
    quality_score = serializers.IntegerField()
    scenario = serializers.CharField()
    hard_failure_ids = serializers.ListField(child=serializers.CharField())
    quality_checks = CheckResultSerializer(many=True)
    notes = RemarkSerializer(many=True)


class VerdictSerializer(GateResultSerializer):
    id = serializers.JSONField(allow_null=True)


class Checks(APIView):
    roles = ANY_ROLE

    @extend_schema(request=CaseSerializer, responses=VerdictSerializer)
    def post(self, request: Request) -> Response:
        """Gate one reply under the agent's checks and word lists. Nothing is stored."""
        validated(CaseSerializer(data=request.data))
        return Response(gate.verify(request.data, agent_policy(key_of(request).agent)).as_dict())
