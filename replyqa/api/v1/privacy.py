from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from replyqa.analytics.months import counts_by_month
from replyqa.api.access import READERS, REVIEWERS, Role, agents_of_key, key_of
from replyqa.core.validation import validated
from replyqa.privacy.erasure import contact_erase
from replyqa.privacy.export import contact_export

# Not a bot's key: it is the one most likely to leak.
TRUSTED = (*REVIEWERS, Role.APP)


class ContactExportSerializer(serializers.Serializer[Any]):
    format = serializers.IntegerField()
    exported_at = serializers.DateTimeField()
    contact = serializers.CharField()
    name = serializers.CharField(allow_blank=True)
    conversations = serializers.ListField(child=serializers.DictField())
    memories = serializers.ListField(child=serializers.DictField())
    records = serializers.DictField(help_text="Every stored row, by table. Their columns may change between releases.")


class YearSerializer(serializers.Serializer[Any]):
    year = serializers.IntegerField(min_value=2000, max_value=9000, required=False, help_text="By default, this one.")


class MonthCountsSerializer(serializers.Serializer[Any]):
    month = serializers.DateField(help_text="Its first day, in UTC.")
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="A name that is absent counts 0.")


class YearCountsSerializer(serializers.Serializer[Any]):
    results = MonthCountsSerializer(many=True)


class OneContact(APIView):
    roles = TRUSTED

    @extend_schema(responses={204: None})
    def delete(self, request: Request, id: str) -> Response:
        """Erase the contact and every copy of their words, for good, also with the agents that an app made."""
        key = key_of(request)
        contact_erase(agent=key.agent, contact_id=id, actor=key.actor)
        return Response(status=204)


class ContactExport(APIView):
    roles = TRUSTED

    @extend_schema(responses=ContactExportSerializer)
    def get(self, request: Request, id: str) -> Response:
        """All that is stored about the contact."""
        key = key_of(request)
        return Response(contact_export(agent=key.agent, contact_id=id, actor=key.actor))


class Counts(APIView):
    roles = (*READERS, Role.APP)

    @extend_schema(parameters=[YearSerializer], responses=YearCountsSerializer)
    def get(self, request: Request) -> Response:
        """Anonymous totals for each month. Erasure and retention don't change them."""
        year = validated(YearSerializer(data=request.query_params)).get("year", timezone.now().year)
        months = counts_by_month([agent.pk for agent in agents_of_key(request).only("pk")], year=year)
        return Response({"results": [{"month": month, "counts": counts} for month, counts in months.items()]})
