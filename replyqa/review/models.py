import uuid

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import QualityAudit
from replyqa.conversations.models import Message, QueueItem
from replyqa.delivery.models import Delivery


class HoldReason(models.TextChoices):
    """In order: a held turn names the first that applies."""

    SAFETY = "safety", _("Safety verdict")
    QUALITY = "quality", _("Did not pass the gate")
    REQUIRES_HUMAN = "requires_human", _("Needs a person")
    TAKEN_OVER = "taken_over", _("Taken over")
    SEND_BOUNDARY = "send_boundary", _("Send boundary")
    TOOL_APPROVAL = "tool_approval", _("An action needs approval")
    LOW_CONFIDENCE = "low_confidence", _("Low confidence")
    REVIEW_MODE = "review_mode", _("Review mode")


class FallbackReason(models.TextChoices):
    QUALITY_GATE_FAILED = "quality_gate_failed", _("It failed the gate and was not rewritten")
    REWRITE_LIMIT_REACHED = "rewrite_limit_reached", _("The rewrite failed too")
    REQUIRES_HUMAN = "requires_human", _("It passed, but needs a person")
    QUALITY_UNAVAILABLE = "quality_unavailable", _("No checked draft could be had")


class Draft(QueueItem):
    """A reply that waits for a person. Its text is empty when none could be had."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Pending")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        REPLACED = "replaced", _("Replaced by a newer draft")
        RETIRED = "retired", _("A person answered instead")
        VOIDED = "voided", _("Voided by a crisis")

    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    text = models.TextField(_("text"), blank=True)
    revision = models.PositiveIntegerField(_("revision"), default=1)
    audit = models.ForeignKey(QualityAudit, models.SET_NULL, null=True, related_name="drafts")
    case = models.JSONField(default=dict, help_text="What a reply here is gated on: everything but the reply.")
    hold_reason = models.CharField(_("held because"), max_length=20, choices=HoldReason)
    fallback_reason = models.CharField(_("fallback reason"), max_length=30, choices=FallbackReason, blank=True)
    requires_human = models.BooleanField(_("needs a person"), default=False)
    confidence = models.FloatField(_("confidence"), null=True)
    holding_sent = models.BooleanField(default=False, help_text="Whether this wait has had its holding text.")
    regenerating = models.BooleanField(_("being written again"), default=False)
    instruction = models.TextField(_("instruction"), blank=True)
    regeneration_error = models.CharField(max_length=30, blank=True)
    edited = models.BooleanField(_("edited"), default=False)
    overridden = models.BooleanField(_("overridden"), default=False)
    delivery = models.OneToOneField(Delivery, models.SET_NULL, null=True, related_name="draft")

    class Meta:
        verbose_name = _("draft")
        verbose_name_plural = _("drafts")
        constraints = [
            models.UniqueConstraint(
                fields=["conversation"], condition=models.Q(status="pending"), name="one_pending_draft_per_conversation"
            )
        ]
        indexes = [
            models.Index(fields=["status", "priority", "waiting_since"]),
            # Without this, SQLite counts one agent's queue by reading that agent's whole history.
            models.Index(fields=["status", "agent", "priority", "due_at"]),
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class DraftRevision(models.Model):
    """Each text that a draft has had."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField(_("revision"))
    text = models.TextField(_("text"), blank=True)
    author = models.CharField(_("author"), max_length=20, choices=Message.Author)
    audit = models.ForeignKey(QualityAudit, models.SET_NULL, null=True, related_name="+")
    instruction = models.TextField(_("instruction"), blank=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["draft", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"{self.draft_id}.{self.number}"
