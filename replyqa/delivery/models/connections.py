"""The outside services that ReplyQA sends to."""

import json
import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.agents.models import Agent
from replyqa.agents.validators import validate_phrases
from replyqa.conversations.models import Conversation
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.core.sealing import SealedField, unseal
from replyqa.delivery.errors import explained


class Connection(models.Model):
    """What channels and alert destinations share. Each kind decides what its settings and secrets hold."""

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="%(class)ss", verbose_name=_("agent"))
    kind = models.CharField(_("kind"), max_length=30)
    name = models.CharField(_("name"), max_length=100)
    enabled = models.BooleanField(_("switched on"), default=True)
    enabled_at = models.DateTimeField(default=timezone.now, editable=False)
    settings = models.JSONField(default=dict, blank=True, editable=False)
    sealed_secrets = SealedField(blank=True, editable=False)
    cause = models.CharField(max_length=300, blank=True, editable=False, help_text="What is wrong with it now.")
    detail = models.CharField(max_length=300, blank=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def secrets(self) -> dict[str, str]:
        return dict(json.loads(unseal(self.sealed_secrets) or "{}"))

    @property
    def why(self) -> str:
        return explained(self.cause, self.detail)


class Channel(Connection):
    """A way for an agent's replies to reach customers, with the send boundaries that hold on it."""

    API = "api"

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
    heard_at = models.DateTimeField(_("last callback"), null=True, editable=False)
    refused_at = models.DateTimeField(_("last refused callback"), null=True, editable=False)

    class Meta:
        verbose_name = _("channel")
        verbose_name_plural = _("channels")
        constraints = [
            models.UniqueConstraint(fields=["agent"], condition=models.Q(kind="api"), name="one_api_channel_per_agent")
        ]

    @property
    def prefix(self) -> str:
        """Leads the ids of this channel's conversations and contacts. No bot may use it: see `CHANNEL_ID`."""
        return "" if self.kind == self.API else f"channel.{self.pk}:"


class Route(models.Model):
    """Where a conversation lives on its channel. One with no route belongs to the agent's API channel."""

    class State(models.TextChoices):
        BOT = "bot", _("With ReplyQA")
        STAFF = "staff", _("With the service's own staff")
        ENDED = "ended", _("Ended")

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="route")
    channel = models.ForeignKey(Channel, models.RESTRICT, related_name="routes")
    address = models.JSONField(default=dict, help_text="What the adapter needs in order to send there.")
    state = models.CharField(max_length=10, choices=State, default=State.BOT)
    customer_wrote_at = models.DateTimeField(null=True, help_text="By the service's clock.")

    def __str__(self) -> str:
        return f"{self.channel_id} {self.conversation_id}"


class Destination(Connection):
    """Who is told that something needs a person. It also covers the agents that this agent's app key made."""

    events = models.JSONField(_("events"), default=list)

    class Meta:
        verbose_name = _("alert destination")
        verbose_name_plural = _("alert destinations")
