"""The high-risk conversations, and all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, Q, Subquery
from django.http import HttpRequest
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin import filtering
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.analysis import cells
from replyqa.admin.pages.analysis.cells import Cell
from replyqa.admin.pages.analysis.listing import Filters, Listing, Rows
from replyqa.admin.pages.analysis.turns import failed, judged_as
from replyqa.admin.searching import containing
from replyqa.conversations.models import Alert, Conversation, Message
from replyqa.pipeline.models import Turn
from safety import choices

NAMES = ("external_id", "contact__external_id", "contact__name")


class ConversationFilters(Filters):
    date_column = "last_message_at"
    searched = (*NAMES, "messages__text")

    level = filtering.choice(_("Highest level"), choices.LEVELS, field_name="safety_level")
    high_risk = filtering.yes_or_no(_("High risk"))

    def search(self, rows: Rows, name: str, text: str) -> Rows:
        said = Message.objects.filter(text__icontains=text).values("conversation")
        return rows.filter(Q(pk__in=said) | containing(text, NAMES))


class HighRiskFilters(Filters):
    """All but the agent and the search are asked of one and the same turn."""

    searched = ConversationFilters.searched

    level = filtering.choice(_("Safety level"), choices.LEVELS, method="by_turn")
    category = filtering.choice(_("Category"), choices.CATEGORIES, method="by_turn")
    action = filtering.choice(_("Action"), choices.ACTIONS, method="by_turn")
    failed_check = filtering.choice(_("Failed check"), list(CHECK_LABELS.items()), method="by_turn")

    @cached_property
    def of_turn(self) -> Q:
        chosen = self.form.cleaned_data
        conditions = {
            "since": lambda day: filtering.day_bound("created_at", "since", day),
            "until": lambda day: filtering.day_bound("created_at", "until", day),
            "level": lambda level: judged_as("safety_level", level),
            "category": lambda category: judged_as("category", category),
            "action": lambda action: Q(boundary_action=action),
            "failed_check": failed,
        }
        return Q(*(condition(chosen[name]) for name, condition in conditions.items() if chosen.get(name)))

    def by_turn(self, rows: Rows, name: str, value: Any) -> Rows:
        return rows

    def by_day(self, rows: Rows, name: str, day: date) -> Rows:
        """Only spares asking the turns of conversations that ended well before the first day."""
        return rows.filter(last_message_at__gte=filtering.moment(day, -1)) if name == "since" else rows

    def search(self, rows: Rows, name: str, text: str) -> Rows:
        said = Message.objects.filter(conversation=OuterRef("pk"), text__icontains=text)
        return rows.filter(Exists(said) | containing(text, NAMES))

    def filter_queryset(self, queryset: Rows) -> Rows:
        rows = super().filter_queryset(queryset)
        matching = Turn.objects.filter(self.of_turn, conversation=OuterRef("pk"))
        return rows.filter(Exists(matching)) if self.of_turn else rows


@dataclass(frozen=True)
class Row:
    conversation: Conversation
    turn: Turn | None  # The one that stands for it.
    has_open_alert: bool


def _load(keys: Sequence[int], turns: Rows) -> Mapping[int, Row]:
    conversations = Conversation.objects.select_related("contact").annotate(
        shown=Subquery(turns.filter(conversation=OuterRef("pk")).values("pk")[:1]),
        alerted=Exists(Alert.objects.filter(conversation=OuterRef("pk"), decided_at=None)),
    )
    found = list(conversations.filter(pk__in=keys))
    shown = Turn.objects.select_related("message").defer("request", "trace").in_bulk([one.shown for one in found])
    return {one.pk: Row(one, shown.get(one.shown), one.alerted) for one in found}


def _message(request: HttpRequest, row: Row) -> Cell:
    url = cells.conversation_url(row.conversation.pk, row.turn.message_id if row.turn else None)
    return cells.words(row.turn.message.text if row.turn else "", url)


def _category(request: HttpRequest, row: Row) -> Cell:
    return cells.category(row.turn.category, row.turn.safety_source) if row.turn else Cell()


def _standing(request: HttpRequest, row: Row) -> Cell:
    if row.has_open_alert:
        return Cell(gettext("Open alert"), kind="badge", tone="bad")
    return Cell(gettext("Taken over") if row.conversation.taken_over_by else "", kind="badge", tone="info")


HIGHEST_LEVEL = (_("Highest level"), lambda request, row: cells.level(row.conversation.safety_level))
PARTICULARS = [
    (_("Status"), _standing),
    (_("Contact"), lambda request, row: cells.contact(row.conversation)),
    (_("Conversation"), lambda request, row: Cell(cells.words(row.conversation.external_id).value)),
    (_("Agent"), lambda request, row: cells.agent(request, row.conversation.agent_id)),
    (_("Last message"), lambda request, row: cells.when(row.conversation.last_message_at)),
]


def _conversations() -> Rows:
    return Conversation.objects.exclude(kind=Conversation.Kind.PLAYGROUND).order_by("-last_message_at", "-pk")


CONVERSATIONS = Listing(
    name="conversations",
    title=_("Conversations"),
    empty_text=_("A conversation appears when a customer first writes. Give your bot an API key, or add a channel."),
    rows=_conversations,
    filters=ConversationFilters,
    load=lambda keys, chosen: _load(keys, Turn.objects.order_by("-pk")),
    columns=[(_("Customer's last message"), _message), HIGHEST_LEVEL, *PARTICULARS],
)
HIGH_RISK = Listing(
    name="high_risk_conversations",
    title=_("High-risk conversations"),
    empty_text=_("None so far. A conversation is listed once a message is redirected, blocked or raises an alert."),
    rows=lambda: _conversations().filter(high_risk=True),
    filters=HighRiskFilters,
    load=lambda keys, chosen: _load(keys, Turn.objects.filter(chosen.of_turn).order_by("-message__high_risk", "-pk")),
    columns=[
        (_("Message"), _message),
        HIGHEST_LEVEL,
        (_("Category"), _category),
        (_("Action"), lambda request, row: cells.action(row.turn.boundary_action if row.turn else "")),
        *PARTICULARS,
    ],
)
