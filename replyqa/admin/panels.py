"""Additions to the reviewers' screens. A module in `pages/` lists its own in `PANELS`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from replyqa.admin.access import EVERYONE, Role, has_role
from replyqa.admin.navigation import page_modules
from replyqa.conversations.models import Alert, Conversation, Message
from replyqa.review.models import Draft

Screen = Literal["draft", "alert", "conversation"]
# No place is inside a form, so a panel can bring its own.
Place = Literal[
    "buttons",  # In the screen's heading.
    "main",  # A card between the conversation and the decision.
    "side",  # A card in the side column.
    "verdict",  # At the foot of the safety verdict's card.
    "message",  # Under each message. The template gets `message`; `context` is still called once a page.
]


@dataclass(frozen=True)
class Subject:
    """What a screen is about. Its rows have been checked against the user's agents."""

    conversation: Conversation
    messages: Sequence[Message]  # Those on the screen, oldest first.
    message: Message | None  # The customer's message whose safety verdict is shown.
    draft: Draft | None = None
    alert: Alert | None = None


@dataclass(frozen=True)
class Panel:
    screens: Collection[Screen]
    place: Place
    template: str  # It gets `subject`, and what `context` returns.
    context: Callable[[HttpRequest, Subject], Mapping[str, Any] | None]  # None leaves the panel out.
    roles: Collection[Role] = EVERYONE
    position: int = 50


class Panels:
    """One request's panels. In a template, `{{ panels.side }}` draws those of that place."""

    def __init__(self, request: HttpRequest, screen: Screen, subject: Subject) -> None:
        self._request = request
        self._subject = subject
        listed: list[Panel] = [panel for module in page_modules() for panel in getattr(module, "PANELS", ())]
        shown = (panel for panel in listed if screen in panel.screens and has_role(request, panel.roles))
        self._panels = sorted(shown, key=lambda panel: panel.position)

    def __getitem__(self, place: Place) -> SafeString:
        return self._draw(self._prepare(place))

    def under_messages(self) -> dict[int, SafeString]:
        prepared = self._prepare("message")
        return {message.pk: self._draw(prepared, message=message) for message in self._subject.messages}

    def _prepare(self, place: Place) -> list[tuple[str, Mapping[str, Any]]]:
        return [
            (panel.template, context)
            for panel in self._panels
            if panel.place == place and (context := panel.context(self._request, self._subject)) is not None
        ]

    def _draw(self, prepared: list[tuple[str, Mapping[str, Any]]], **more: Any) -> SafeString:
        shared = {"subject": self._subject, **more}
        return mark_safe("".join(render_to_string(name, {**shared, **own}, self._request) for name, own in prepared))
