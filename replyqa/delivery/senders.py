"""What delivery needs from a kind of channel. Adapters live in `replyqa.channels`, and register here at start-up."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import ClassVar

from replyqa.conversations.models import Conversation
from replyqa.delivery.errors import BoundaryRefused
from replyqa.delivery.models import Channel, Delivery


class Repeats(Enum):
    """What the service does when it gets the same request twice. It decides what follows an unknown result."""

    DROPPED = auto()  # It goes by the key, and answers as it did before.
    REFUSED = auto()  # It goes by the key, and answers with an error.
    SENT_TWICE = auto()


class Sender(ABC):
    kind: ClassVar[str]
    repeats: ClassVar[Repeats] = Repeats.SENT_TWICE

    def __init__(self, channel: Channel) -> None:
        self.channel = channel

    @property
    def pushes(self) -> bool:
        """False leaves deliveries for a bot to collect."""
        return True

    def refusal(self, conversation: Conversation, text: str) -> BoundaryRefused | None:
        """Which of the service's own limits this text would break. It may read the database, but not the network."""
        return None

    @abstractmethod
    def send(self, delivery: Delivery) -> str:
        """Send once, and return the service's id for the message if it gives one. Raises `SendError`."""


SENDERS: dict[str, type[Sender]] = {}


def sender_of(channel: Channel) -> Sender:
    return SENDERS[channel.kind](channel)
