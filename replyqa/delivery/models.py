import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import QualityAudit
from replyqa.agents.models import Agent
from replyqa.agents.validators import validate_phrases
from replyqa.conversations.models import Conversation, Message
from replyqa.core.limits import MESSAGE_CHARACTERS


class Channel(models.Model):
    """A way for an agent's replies to reach customers, with the send boundaries that hold on it."""

    API = "api"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="channels", verbose_name=_("agent"))
    kind = models.CharField(_("kind"), max_length=30, default=API)
    name = models.CharField(_("name"), max_length=100)
    allow_list_on = models.BooleanField(_("send only to the allow-list"), default=False)
    allow_list = models.JSONField(
        _("allow-list"), default=list, blank=True, validators=[validate_phrases], help_text=_("Contact ids.")
    )
    private_only = models.BooleanField(_("private chats only"), default=True)
    max_characters = models.PositiveIntegerField(
        _("longest message in characters"),
        default=MESSAGE_CHARACTERS,
        validators=[MinValueValidator(1), MaxValueValidator(MESSAGE_CHARACTERS)],
    )

    class Meta:
        verbose_name = _("channel")
        verbose_name_plural = _("channels")
        constraints = [
            models.UniqueConstraint(fields=["agent"], condition=models.Q(kind="api"), name="one_api_channel_per_agent")
        ]

    def __str__(self) -> str:
        return self.name


class Delivery(models.Model):
    """One text on its way to a customer."""

    class Purpose(models.TextChoices):
        REPLY = "reply", _("Reply")
        INTERIM = "interim", _("Said beside a tool call")
        HOLDING = "holding", _("Holding text")
        FALLBACK = "fallback", _("Fallback reply")
        REFUSAL = "refusal", _("Refusal")
        CRISIS = "crisis", _("Crisis reply")
        MANUAL = "manual", _("Manual message")

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting to be delivered")
        DELIVERED = "delivered", _("Delivered")
        VOIDED = "voided", _("Withdrawn")

    uid = models.UUIDField(_("delivery id"), default=uuid.uuid4, unique=True, editable=False)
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
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    inline = models.BooleanField(_("returned with the turn"), default=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)
    delivered_at = models.DateTimeField(_("delivered"), null=True)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("outbox")
        constraints = [
            models.UniqueConstraint(fields=["in_reply_to", "purpose"], name="one_delivery_per_purpose"),
            models.UniqueConstraint(
                fields=["conversation", "request_key"], condition=~models.Q(request_key=""), name="one_send_per_request"
            ),
        ]
        indexes = [models.Index(fields=["status", "agent"])]

    def __str__(self) -> str:
        return str(self.uid)
