from collections.abc import Sequence
from dataclasses import dataclass

from replyqa.conversations.models import Message


@dataclass(frozen=True)
class ProfileFact:
    field: str
    value: str
    quote: str


@dataclass(frozen=True)
class Recall:
    """What is remembered for one turn. Each list has the most important first."""

    boundaries: Sequence[str] = ()
    profile: Sequence[ProfileFact] = ()
    memories: Sequence[str] = ()
    summary: str = ""


def recall(message: Message) -> Recall:
    """What the agent remembers of this message's sender."""
    return Recall(memories=list(message.sender.memories.values_list("text", flat=True)[:20]) if message.sender else ())
