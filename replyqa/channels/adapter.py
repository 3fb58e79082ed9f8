"""What a kind of channel provides. Only `receive` and `send` are required; docs/delivery.md has an example."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from django.http import HttpRequest, HttpResponse

from replyqa import net
from replyqa.channels.options import Options
from replyqa.conversations.models import Alert
from replyqa.delivery.models import Channel, Route
from replyqa.delivery.senders import SENDERS, Sender, sender_of
from replyqa.review.models import Draft

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Forged(Exception):
    """A callback that the service did not send, or that was made with other secrets than the channel's."""


@dataclass(frozen=True)
class Limit:
    """One line of what a reviewer is told before they send."""

    text: str
    reached: bool = False


class Adapter(Sender):
    label: ClassVar["StrOrPromise"]
    options: ClassVar[type[Options]] = Options
    steps: ClassVar[Sequence["StrOrPromise"]] = ()  # What to do in the service's own console.
    allow_list_by_default: ClassVar[bool] = True
    most_bytes: ClassVar[int | None] = None
    hand_over_warning: ClassVar["StrOrPromise"] = ""  # Set it, and define `hand_over`, to get the transfer button.

    def receive(self, request: HttpRequest) -> HttpResponse:
        """Verify a callback (or raise `Forged`), store what it brings with `inbound`, and answer. Never wait."""
        raise Forged

    def test(self) -> str:
        """Try the settings without reaching a customer, and say what was shown to work. Raises `SendError`."""
        raise NotImplementedError

    def limits(self, route: Route) -> list[Limit]:
        return []

    def fetch(self, reference: str) -> net.Response:
        """Download an attachment. Raises `SendError`."""
        raise NotImplementedError

    def waiting(self, route: Route, item: Draft | Alert) -> None:
        """Something now waits for a person. This runs in the turn's transaction, so it may only queue errands."""

    def note(self, route: Route, text: str) -> str:
        """Post a text that only the service's staff see. Raises `SendError`."""
        raise NotImplementedError

    def hand_over(self, route: Route) -> None:
        """Give the conversation to the service's own staff. It must be harmless to repeat. Raises `SendError`."""
        raise NotImplementedError


A = TypeVar("A", bound=Adapter)


def register(adapter: type[A]) -> type[A]:
    SENDERS[adapter.kind] = adapter
    return adapter


def adapters() -> dict[str, type[Adapter]]:
    return cast(dict[str, type[Adapter]], SENDERS)


def adapter_of(channel: Channel) -> Adapter:
    return cast(Adapter, sender_of(channel))
