from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.api.access import BOTS, agent_named, agents_of_key
from replyqa.api.fields import ExternalId, Text
from replyqa.api.v1.checks import EvidenceList, GateResultSerializer
from replyqa.api.waiting import caller_gone
from replyqa.core.limits import HISTORY_MESSAGES
from replyqa.core.validation import validated_by
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.ending import turn_load
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.pipeline.models import Outcome, Turn
from replyqa.pipeline.results import turn_result

OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}
BROUGHT = ("draft", "evidence", "requires_human", "confidence")


class EarlierMessageSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(["user", "assistant"])
    content = Text()


class IncomingSerializer(serializers.Serializer[Any]):
    conversation = ExternalId(help_text="The bot's own id for the conversation.")
    message = Text(help_text="What the customer wrote.")
    contact = ExternalId(**OPTIONAL, help_text="The bot's own id for the customer. Memories are kept under it.")
    message_id = serializers.CharField(**OPTIONAL, max_length=128, help_text="Makes a repeat return the first result.")
    draft = Text(**OPTIONAL, allow_blank=True, help_text="The bot's own reply. Without it, the model writes one.")
    evidence = EvidenceList()
    requires_human = serializers.BooleanField(**OPTIONAL)
    confidence = serializers.FloatField(**OPTIONAL, min_value=0, max_value=1)
    stage = serializers.CharField(**OPTIONAL, max_length=64)
    group = serializers.BooleanField(**OPTIONAL, help_text="Whether this is a group chat.")
    history = serializers.ListField(
        **OPTIONAL,
        child=EarlierMessageSerializer(),
        max_length=HISTORY_MESSAGES,
        help_text="Earlier messages. Used only for a conversation that ReplyQA has not seen.",
    )
    wait = serializers.BooleanField(**OPTIONAL, help_text="False answers 202 at once; the reply goes to the outbox.")
    agent = serializers.SlugField(**OPTIONAL, help_text="For an app's key: one of the agents that it made.")


INCOMING = IncomingSerializer()


class SafetySerializer(serializers.Serializer[Any]):
    safety_level = serializers.CharField()
    category = serializers.CharField()
    boundary_action = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]


class QualitySerializer(GateResultSerializer):
    rewrite_count = serializers.IntegerField()
    fallback_reason = serializers.CharField(allow_null=True)
    requires_human = serializers.BooleanField()


class TurnSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    conversation = serializers.CharField()
    outcome = serializers.ChoiceField(Outcome.values)
    reply = serializers.CharField(allow_null=True, help_text="Show it when it is not null, and nothing else.")
    notice = serializers.CharField(allow_null=True, help_text="A risk hint for the bot's own interface.")
    delivery_id = serializers.UUIDField(allow_null=True)
    draft_id = serializers.UUIDField(allow_null=True)
    draft_status = serializers.CharField(allow_null=True)
    hold_reason = serializers.CharField(allow_null=True)
    fallback_reason = serializers.CharField(allow_null=True)
    would_have = serializers.CharField(allow_null=True, help_text="In shadow mode, the outcome under autopilot.")
    provider_error = serializers.CharField(allow_null=True, help_text="Why the contact's own provider failed.")
    agent_version = serializers.IntegerField()
    safety = SafetySerializer(allow_null=True)
    quality = QualitySerializer(allow_null=True)


class Turns(APIView):
    roles = BOTS

    @extend_schema(request=IncomingSerializer, responses={200: TurnSerializer, 202: TurnSerializer})
    def post(self, request: Request) -> Response:
        """Judge a customer's message, gate the reply, and send or hold it."""
        fields = validated_by(INCOMING, request.data)
        given = {name: value for name, value in fields.items() if value is not None}
        agent, wait = agent_named(request, given.pop("agent", None)), given.pop("wait", True)
        brought = {name: given.pop(name) for name in BROUGHT if name in given}
        caller = Caller(gone=caller_gone(request)) if wait else None
        turn = turn_submit(Incoming(agent=agent, request=brought, **given), caller=caller)
        return Response(turn_result(turn), 202 if turn.outcome == Outcome.PENDING else 200)


class OneTurn(APIView):
    roles = BOTS

    @extend_schema(responses=TurnSerializer)
    def get(self, request: Request, id: UUID) -> Response:
        """The turn as it stands now: once a reviewer approves its draft, it is `sent`."""
        found = get_object_or_404(Turn.objects.only("pk"), uid=id, agent__in=agents_of_key(request))
        return Response(turn_result(turn_load(found.pk), after_review=True))
