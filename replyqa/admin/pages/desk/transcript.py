"""A stretch of a conversation as reviewers read it: messages and notes in order, with who sent what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zlib import crc32

from django.db.models import F, OuterRef, Subquery

from audit.models import Event
from replyqa.conversations.models import Conversation, Message
from replyqa.review.takeover import SENT

SHOWN = 50
FOLLOWING = 10


@dataclass(frozen=True)
class Transcript:
    conversation: Conversation
    messages: Sequence[Message]  # Oldest first.
    around: int | None
    has_earlier: bool
    later_from: datetime | None  # When the first message after these was written.

    @property
    def last_seen(self) -> int:
        return self.messages[-1].pk if self.messages else 0

    @property
    def version(self) -> str:
        """Changes when there is something new to show, so that an open page is not redrawn for nothing."""
        deliveries = [getattr(message, "delivery", None) for message in self.messages]
        states = [message.assessment_id for message in self.messages], [one and one.status for one in deliveries]
        return f"{self.last_seen}.{crc32(repr(states).encode())}"

    def entries(self, panels: Mapping[int, str]) -> list[dict[str, Any]]:
        notes = self.conversation.notes.order_by("-pk")
        if self.has_earlier:
            notes = notes.filter(created_at__gte=self.messages[0].created_at)
        if self.later_from:
            notes = notes.filter(created_at__lt=self.later_from)
        entries: list[dict[str, Any]] = [{"message": one, "panels": panels[one.pk]} for one in self.messages]
        for note in notes[:SHOWN]:
            entries.insert(sum(one.created_at <= note.created_at for one in self.messages), {"note": note})
        return entries


def transcript_of(conversation: Conversation, *, around: int | None = None) -> Transcript:
    """The end of the conversation, or what led up to the message `around` and the few that followed it."""
    messages = conversation.messages.all()
    later = messages.filter(pk__gt=around).order_by("pk")[FOLLOWING : FOLLOWING + 1].first() if around else None
    manual_send = Event.objects.filter(
        action=SENT.code, target_type="delivery.delivery", target_key=OuterRef("delivery")
    )
    window = (
        (messages.filter(pk__lt=later.pk) if later else messages)
        .select_related("assessment", "delivery", "sender")
        .annotate(
            turn_key=F("turn"),
            draft_key=F("delivery__draft"),
            approved_by=F("delivery__draft__decided_by"),
            sent_by=Subquery(manual_send.values("actor_name")[:1]),
        )
    )
    newest_first = list(window.order_by("-pk")[: SHOWN + 1])
    for message in newest_first:
        message.conversation = conversation
    return Transcript(
        conversation, newest_first[:SHOWN][::-1], around, len(newest_first) > SHOWN, later.created_at if later else None
    )
