from django.db.models import QuerySet
from rest_framework import generics, serializers

from replyqa.api.access import READERS, agents_of_key
from replyqa.api.filters import MessageFilters
from replyqa.memory.models import Memory


class MemorySerializer(serializers.Serializer[Memory]):
    id = serializers.IntegerField()
    contact = serializers.CharField(source="contact.external_id")
    text = serializers.CharField()
    created_at = serializers.DateTimeField()


class Memories(generics.ListAPIView[Memory]):
    """What the agent remembers of its contacts, newest first."""

    roles = READERS
    queryset = Memory.objects.none()
    serializer_class = MemorySerializer
    filterset_class = MessageFilters

    def get_queryset(self) -> QuerySet[Memory]:
        return Memory.objects.filter(contact__agent__in=agents_of_key(self.request)).select_related("contact")
