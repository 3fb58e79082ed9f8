import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import QualityAudit
from replyqa.agents.models import Agent
from replyqa.conversations.models import Conversation, Message
from replyqa.core.saving import QuickSaving
from replyqa.delivery.models import Delivery
from replyqa.review.models import Draft, FallbackReason, HoldReason


class Outcome(models.TextChoices):
    PENDING = "pending", _("Pending")
    SENT = "sent", _("Sent")
    HELD = "held", _("Held")
    SILENT = "silent", _("Silent")
    REFUSED = "refused", _("Refused")
    CRISIS = "crisis", _("Crisis")
    SUPERSEDED = "superseded", _("Superseded")
    SHADOW = "shadow", _("Shadow")


class Turn(QuickSaving):
    """One customer message and what became of it. It keeps its first result: a later review changes the draft."""

    class State(models.TextChoices):
        ANALYSING = "analysing", _("Being analysed")
        DRAFTING = "drafting", _("Being answered")
        PAUSED = "paused", _("Waiting for the caller")
        WITH_TOOLS = "with_tools", _("Waiting for the caller's tools")
        DONE = "done", _("Done")

    uid = models.UUIDField(_("turn id"), default=uuid.uuid4, unique=True, editable=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="turns", verbose_name=_("agent"))
    agent_version = models.PositiveIntegerField(_("agent version"))
    mode = models.CharField(_("mode"), max_length=20, choices=Agent.Mode)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns", verbose_name=_("conversation"))
    message = models.OneToOneField(Message, models.CASCADE, related_name="turn", verbose_name=_("message"))
    is_playground = models.BooleanField(default=False)
    request = models.JSONField(default=dict, help_text="What the caller brought: its draft, evidence and flags.")
    state = models.CharField(_("state"), max_length=20, choices=State, default=State.ANALYSING)

    # Copied from the message's assessment, so that the dashboard counts from one table.
    safety_level = models.CharField(_("safety level"), max_length=20, blank=True)
    category = models.CharField(_("category"), max_length=30, blank=True)
    boundary_action = models.CharField(_("boundary action"), max_length=20, blank=True)
    safety_source = models.CharField(_("verdict source"), max_length=20, blank=True)

    outcome = models.CharField(_("outcome"), max_length=20, choices=Outcome, default=Outcome.PENDING)
    shadow_outcome = models.CharField(_("would have been"), max_length=20, choices=Outcome, blank=True)
    hold_reason = models.CharField(_("held because"), max_length=20, choices=HoldReason, blank=True)
    fallback_reason = models.CharField(_("fallback reason"), max_length=30, choices=FallbackReason, blank=True)
    requires_human = models.BooleanField(_("needs a person"), default=False)
    rewrite_count = models.PositiveSmallIntegerField(_("rewrites"), default=0)
    confidence = models.FloatField(_("confidence"), null=True)
    circumstances = models.JSONField(default=list, help_text="What else bore on sending or holding, for a replay.")
    provider_error = models.CharField(_("provider error"), max_length=30, blank=True)
    audit = models.ForeignKey(QualityAudit, models.SET_NULL, null=True, related_name="turns")
    draft = models.OneToOneField(Draft, models.SET_NULL, null=True, related_name="turn")
    delivery = models.ForeignKey(Delivery, models.SET_NULL, null=True, related_name="turns")
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="covered")

    trace = models.JSONField(_("trace"), default=list, help_text="Steps with their times and model calls; no text.")
    model_calls = models.PositiveSmallIntegerField(_("model calls"), default=0)
    model_milliseconds = models.PositiveIntegerField(_("model time in ms"), default=0)
    input_tokens = models.PositiveIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveIntegerField(_("output tokens"), default=0)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    finished_at = models.DateTimeField(_("finished"), null=True)

    class Meta:
        verbose_name = _("turn")
        verbose_name_plural = _("turns")
        indexes = [
            models.Index(fields=["conversation", "state"]),
            models.Index(fields=["agent", "created_at"]),
            # All that the list of turns filters and sorts by, so that it never reads the wide rows.
            models.Index(
                name="turn_list",
                fields=[
                    "created_at",
                    "agent",
                    "is_playground",
                    "safety_level",
                    "category",
                    "safety_source",
                    "outcome",
                    "shadow_outcome",
                    "hold_reason",
                    "fallback_reason",
                    "rewrite_count",
                    "model_calls",
                    "model_milliseconds",
                    "input_tokens",
                    "output_tokens",
                    "message",
                ],
            ),
        ]

    def __str__(self) -> str:
        return str(self.uid)


class Round(models.Model):
    """One chat completion request of a turn. Retries and tool results find their turn through its digests."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="rounds")
    digest = models.CharField(max_length=64, db_index=True, help_text="Of the request.")
    next_digest = models.CharField(max_length=64, db_index=True, blank=True, help_text="Of the tool calls it led to.")
    answer = models.JSONField(null=True, help_text="The provider's, as it came.")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.digest
