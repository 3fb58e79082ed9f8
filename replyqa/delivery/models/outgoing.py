"""What is on its way out, and each attempt to get it there."""

import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from audit.models import QualityAudit
from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation, Message
from replyqa.core.saving import QuickSaving
from replyqa.delivery.errors import explained
from replyqa.delivery.models.connections import Channel, Destination


class Sendable(QuickSaving):
    """What deliveries and notices share, so that one set of rules retries both."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting to be delivered")
        DELIVERED = "delivered", _("Delivered")
        VOIDED = "voided", _("Withdrawn")
        FAILED = "failed", _("Not delivered")
        UNKNOWN = "unknown", _("Result unknown")

    STUCK = (Status.FAILED, Status.UNKNOWN)

    uid = models.UUIDField(_("delivery id"), default=uuid.uuid4, unique=True, editable=False)
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    round = models.PositiveSmallIntegerField(default=0, help_text="How often a person has had it sent again.")
    retry_at = models.DateTimeField(_("next attempt"), null=True)
    cause = models.CharField(_("cause"), max_length=300, blank=True)
    detail = models.CharField(max_length=300, blank=True)
    remote_id = models.CharField(max_length=100, blank=True, help_text="The service's own id for it.")
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    delivered_at = models.DateTimeField(_("delivered"), null=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.uid)

    @property
    def why(self) -> str:
        return explained(self.cause, self.detail)

    @property
    def is_stuck(self) -> bool:
        return self.status in self.STUCK


class Delivery(Sendable):
    """One text on its way to a customer."""

    class Purpose(models.TextChoices):
        REPLY = "reply", _("Reply")
        INTERIM = "interim", _("Said beside a tool call")
        HOLDING = "holding", _("Holding text")
        FALLBACK = "fallback", _("Fallback reply")
        REFUSAL = "refusal", _("Refusal")
        CRISIS = "crisis", _("Crisis reply")
        MANUAL = "manual", _("Manual message")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="deliveries", verbose_name=_("agent"))
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="deliveries", verbose_name=_("conversation")
    )
    channel = models.ForeignKey(Channel, models.RESTRICT, related_name="deliveries", verbose_name=_("channel"))
    message = models.OneToOneField(Message, models.CASCADE, related_name="delivery", verbose_name=_("message"))
    in_reply_to = models.ForeignKey(Message, models.CASCADE, null=True, related_name="answers")
    purpose = models.CharField(_("purpose"), max_length=20, choices=Purpose)
    request_key = models.CharField(max_length=128, blank=True, help_text="Makes a repeated manual send harmless.")
    audit = models.ForeignKey(QualityAudit, models.SET_NULL, null=True, related_name="deliveries")
    overridden = models.BooleanField(_("sent by override"), default=False)
    inline = models.BooleanField(_("returned with the turn"), default=False)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("outbox")
        constraints = [
            models.UniqueConstraint(fields=["in_reply_to", "purpose"], name="one_delivery_per_purpose"),
            models.UniqueConstraint(
                fields=["conversation", "request_key"], condition=~models.Q(request_key=""), name="one_send_per_request"
            ),
        ]
        indexes = [
            models.Index(fields=["status", "agent"]),
            models.Index(fields=["created_at"], condition=models.Q(purpose="crisis"), name="crisis_deliveries"),
        ]


class Notice(Sendable):
    """Something on its way out that no customer reads: an event for a destination, or an errand on a channel."""

    class Kind(models.TextChoices):
        HELD = "turn.held", _("A reply waits for review")
        CRISIS = "alert.crisis", _("A customer may be in crisis")
        ALERT = "alert.raised", _("A conversation needs a person")
        OVERDUE = "review.overdue", _("A review is overdue")
        DELIVERY_FAILED = "delivery.failed", _("A reply may not have reached its customer")
        CHANNEL_FAILED = "channel.failed", _("A channel can't fetch its messages")
        NOTE = "note", _("Private note")
        HAND_OVER = "hand_over", _("Transfer to staff")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="notices", verbose_name=_("agent"))
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, related_name="notices", verbose_name=_("conversation")
    )
    destination = models.ForeignKey(
        Destination, models.CASCADE, null=True, related_name="notices", verbose_name=_("alert destination")
    )
    kind = models.CharField(_("kind"), max_length=30, choices=Kind)
    data = models.JSONField(default=dict, help_text="Ids and codes, never anybody's words.")

    class Meta:
        verbose_name = _("notification")
        verbose_name_plural = _("notifications")
        indexes = [models.Index(fields=["status", "agent"])]


class Attempt(models.Model):
    """One try. It is committed before the request leaves, so a crash leaves proof that something may have gone."""

    class Outcome(models.TextChoices):
        RUNNING = "running", _("Under way")
        ACCEPTED = "accepted", _("Accepted")
        FAILED = "failed", pgettext_lazy("a call", "Failed")
        UNKNOWN = "unknown", _("Result unknown")

    delivery = models.ForeignKey(Delivery, models.CASCADE, null=True, related_name="attempts")
    notice = models.ForeignKey(Notice, models.CASCADE, null=True, related_name="attempts")
    round = models.PositiveSmallIntegerField()
    outcome = models.CharField(_("outcome"), max_length=10, choices=Outcome, default=Outcome.RUNNING)
    cause = models.CharField(_("cause"), max_length=300, blank=True)
    detail = models.CharField(max_length=300, blank=True)
    started_at = models.DateTimeField(_("started"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.outcome} {self.pk}"

    @property
    def why(self) -> str:
        return explained(self.cause, self.detail)
