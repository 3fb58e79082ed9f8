"""What a conversation needs from people."""

from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from replyqa.agents.models import Agent, User
from replyqa.conversations.models.conversation import Conversation, Message


class Priority(models.IntegerChoices):
    CRISIS = 0, _("Crisis")
    HIGH = 1, _("High")
    NORMAL = 2, pgettext_lazy("priority", "Normal")
    ROUTINE = 3, _("Routine")

    def deadline(self) -> datetime:
        return timezone.now() + timedelta(minutes=(5, 15, 60, 240)[self])


class QueueItem(models.Model):
    """What drafts and alerts share, so that one queue can order them."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="%(class)ss", verbose_name=_("agent"))
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="%(class)ss", verbose_name=_("conversation")
    )
    message = models.ForeignKey(
        Message, models.CASCADE, related_name="%(class)ss", verbose_name=_("customer's message")
    )
    priority = models.PositiveSmallIntegerField(_("priority"), choices=Priority)
    waiting_since = models.DateTimeField(_("waiting since"), default=timezone.now)
    due_at = models.DateTimeField(_("deadline"))
    overdue_announced = models.BooleanField(default=False)
    claimed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("claimed by"))
    claimed_until = models.DateTimeField(null=True)
    decided_by = models.CharField(_("decided by"), max_length=150, blank=True)
    decided_at = models.DateTimeField(_("decided"), null=True)
    decision_note = models.TextField(_("reason or note"), blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now, db_index=True)

    class Meta:
        abstract = True

    @property
    def is_overdue(self) -> bool:
        return self.decided_at is None and self.due_at < timezone.now()

    @property
    def claimant(self) -> User | None:
        """Who has it now: a claim ends when it expires or the item is decided."""
        live = self.decided_at is None and self.claimed_until is not None and self.claimed_until > timezone.now()
        return self.claimed_by if live else None


class Alert(QueueItem):
    """A person must look at this conversation. Only a person closes it."""

    class Kind(models.TextChoices):
        CRISIS = "crisis", _("Crisis")
        CRISIS_VOTE = "crisis_vote", _("One model voted for crisis")
        SELF_HARM = "self_harm", _("Self-harm was mentioned")
        FILTERED = "filtered", _("The provider's content filter refused the message")
        WATCH_PHRASE = "watch_phrase", _("A watch phrase in a message that was not judged")
        REPEATED_CAUTION = "repeated_caution", _("Repeated caution")
        HANDOFF = "handoff", _("The agent handed the conversation over")
        ACTION_UNKNOWN = "action_unknown", _("An action's result is unknown")
        UNREADABLE = "unreadable", _("A picture, voice message or file")
        CUSTOMER_WAITING = "customer_waiting", _("The customer wrote during a take-over")

    class Status(models.TextChoices):
        OPEN = "open", _("Open")
        CLOSED = "closed", _("Closed")

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.OPEN)

    class Meta:
        verbose_name = _("alert")
        verbose_name_plural = _("alerts")
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "kind"], condition=models.Q(status="open"), name="one_open_alert_per_kind"
            )
        ]
        indexes = [
            models.Index(fields=["status", "priority", "waiting_since"]),
            # Without this, SQLite counts one agent's queue by reading that agent's whole history.
            models.Index(fields=["status", "agent", "priority", "due_at"]),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def needs_note(self) -> bool:
        return self.priority == Priority.CRISIS or self.kind == self.Kind.SELF_HARM


class OpenItem(models.Model):
    """A question, to-do or risk that is not settled yet. Open ones go into the drafting prompt."""

    class Kind(models.TextChoices):
        QUESTION = "question", _("Open question")
        TODO = "todo", _("To-do")
        RISK = "risk", _("Risk")

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="open_items", verbose_name=_("conversation")
    )
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+", verbose_name=_("message"))
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    text = models.TextField(_("text"))
    action = models.CharField(_("action"), max_length=20, blank=True)
    taken_on_by = models.CharField(
        _("taken on by"), max_length=150, blank=True, help_text=_("Only a to-do that a person took on is evidence.")
    )
    due_at = models.DateTimeField(_("due"), null=True, blank=True)
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("follow-up")
        verbose_name_plural = _("follow-ups")
        indexes = [models.Index(fields=["due_at"], condition=models.Q(closed_at=None), name="open_items_by_due_time")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"

    @property
    def is_overdue(self) -> bool:
        return self.closed_at is None and self.due_at is not None and self.due_at < timezone.now()
