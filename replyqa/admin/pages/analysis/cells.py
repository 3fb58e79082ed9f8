"""What goes in a list's cells. The page and the export draw the same ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from replyqa.admin.customer_text import customer_text
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.scoping import agent_names
from replyqa.conversations.models import Conversation
from safety import choices
from safety.verdict import JUDGED_SOURCES

LEVELS, CATEGORIES, ACTIONS = dict(choices.LEVELS), dict(choices.CATEGORIES), dict(choices.ACTIONS)
LEVEL_TONES = {"safe": "good", "caution": "warn", "redirect": "warn", "block": "bad", "crisis": "crisis"}


@dataclass(frozen=True)
class Cell:
    value: Any = ""
    url: str = ""
    kind: Literal["plain", "words", "badge", "figure"] = "plain"
    tone: str = ""


def when(moment: datetime, url: str = "") -> Cell:
    return Cell(f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S}", url, "figure")


def words(text: str, url: str = "") -> Cell:
    return Cell(customer_text(text), url, "words")


def agent(request: HttpRequest, key: int) -> Cell:
    return Cell(agent_names(request).get(key, f"#{key}"))


def contact(conversation: Conversation, url: str = "") -> Cell:
    return Cell(customer_text(str(conversation.contact)), url)


def level(value: str, source: str | None = None) -> Cell:
    """A verdict that no model gave has a stand-in level, which would read as a finding."""
    if source and source not in JUDGED_SOURCES:
        return Cell(_("Not judged"), kind="badge")
    return Cell(LEVELS.get(value, ""), kind="badge", tone=LEVEL_TONES.get(value, ""))


def category(value: str, source: str) -> Cell:
    return Cell(CATEGORIES[value] if source in JUDGED_SOURCES else "")


def action(value: str) -> Cell:
    return Cell(ACTIONS.get(value, ""))


def checks(failed: Iterable[Any]) -> Cell:
    return Cell(_(", ").join(str(CHECK_LABELS.get(one.check_id, one.check_id)) for one in failed))


def conversation_url(conversation_key: int, message_key: int | None = None) -> str:
    return reverse("desk_conversation", args=[conversation_key], query={"message": message_key} if message_key else {})
