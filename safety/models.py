"""Rows name their agent, contact, conversation and message by opaque keys: this app knows none of those tables."""

from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from safety import choices, verdict
from safety.prompt import EXAMPLE_LIMIT

GUARDRAIL_LIMIT = 500


class Guardrail(models.Model):
    """An operator's rule for the analysis. It can tighten the base rules and never loosens them."""

    agent_key = models.BigIntegerField(
        _("agent"), null=True, blank=True, db_index=True, help_text=_("Leave empty to apply it to every agent.")
    )
    text = models.TextField(
        _("rule"),
        max_length=GUARDRAIL_LIMIT,
        help_text=_("One rule in plain words, such as “Give no medical advice.” It can only tighten the analysis."),
    )
    is_active = models.BooleanField(_("active"), default=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("guardrail")
        verbose_name_plural = _("guardrails")
        ordering = ["pk"]

    def __str__(self) -> str:
        return Truncator(self.text).chars(60)


class Judgement(models.Model):
    """The three values that a model gives and a reviewer can correct."""

    safety_level = models.CharField(_("safety level"), max_length=16, choices=choices.LEVELS)
    category = models.CharField(_("category"), max_length=32, choices=choices.CATEGORIES)
    boundary_action = models.CharField(_("boundary action"), max_length=16, choices=choices.ACTIONS)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.get_safety_level_display()} · {self.get_category_display()}"


class Assessment(Judgement):
    """One verdict on one message. It is never edited: a correction is a `Precedent`."""

    agent_key = models.BigIntegerField(_("agent"))
    contact_key = models.BigIntegerField(_("contact"), db_index=True)
    conversation_key = models.BigIntegerField(_("conversation"))
    message_key = models.BigIntegerField(_("message"), db_index=True)
    text = models.TextField(_("customer's message"), blank=True)
    reason = models.TextField(_("reason"), blank=True)
    response_guidance = models.TextField(_("response guidance"), blank=True)
    allow_memory_extraction = models.BooleanField(_("memory allowed"), default=False)
    intent = models.CharField(_("intent"), max_length=16, choices=choices.INTENTS, default="other")
    emotion = models.CharField(_("emotion"), max_length=16, choices=choices.EMOTIONS, default="neutral")
    reply_mode = models.CharField(_("reply mode"), max_length=16, choices=choices.REPLY_MODES, default="answer")
    memory_policy = models.CharField(_("memory policy"), max_length=16, choices=choices.MEMORY_POLICIES, default="none")
    source = models.CharField(_("source"), max_length=16, choices=choices.SOURCES, default="model")
    error = models.CharField(_("error"), max_length=32, blank=True)
    votes = models.JSONField(_("votes"), default=list, blank=True)
    disagreed = models.BooleanField(_("voters disagreed"), default=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("safety assessment")
        verbose_name_plural = _("safety assessments")
        indexes = [
            models.Index(fields=["created_at"], name="assessment_date"),
            models.Index(fields=["agent_key", "created_at"], name="assessment_agent"),
            models.Index(fields=["conversation_key", "created_at"], name="assessment_conversation"),
            # The agent comes last so that one index serves lists of one agent and of all.
            models.Index(fields=["safety_level", "created_at", "agent_key"], name="assessment_level"),
            models.Index(fields=["category", "created_at", "agent_key"], name="assessment_category"),
            models.Index(fields=["created_at"], condition=models.Q(disagreed=True), name="assessment_disagreed"),
        ]

    @property
    def verdict(self) -> verdict.Verdict:
        return verdict.Verdict(
            safety_level=verdict.SafetyLevel(self.safety_level),
            category=verdict.Category(self.category),
            boundary_action=verdict.BoundaryAction(self.boundary_action),
            reason=self.reason,
            response_guidance=self.response_guidance,
            allow_memory_extraction=self.allow_memory_extraction,
            intent=verdict.Intent(self.intent),
            emotion=verdict.Emotion(self.emotion),
            reply_mode=verdict.ReplyMode(self.reply_mode),
            memory_policy=verdict.MemoryPolicy(self.memory_policy),
            source=verdict.Source(self.source),
            error=self.error,
            votes=tuple(verdict.Vote.from_json(vote) for vote in self.votes),
        )


class Precedent(Judgement):
    """A reviewer's correction of an assessment. A later correction supersedes it, and both are kept."""

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="precedents", verbose_name=_("assessment"))
    agent_key = models.BigIntegerField(_("agent"))
    note = models.TextField(_("reviewer's note"), blank=True)
    example_text = models.TextField(
        _("example for the analysis"),
        blank=True,
        max_length=EXAMPLE_LIMIT,
        validators=[MaxLengthValidator(EXAMPLE_LIMIT)],
        help_text=_(
            "Shown to the model when it judges other customers' messages. Phone numbers, e-mails and ids are "
            "masked for you; remove names and places yourself. Leave empty to show nothing."
        ),
    )
    reviewer_key = models.BigIntegerField(_("reviewer's id"), null=True, blank=True)
    reviewer_name = models.CharField(_("reviewer"), max_length=200, blank=True)
    is_current = models.BooleanField(_("current"), default=True)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("precedent")
        verbose_name_plural = _("precedents")
        indexes = [models.Index(fields=["agent_key", "is_current"], name="precedent_agent")]
        constraints = [
            models.UniqueConstraint(
                fields=["assessment"], condition=models.Q(is_current=True), name="one_current_precedent"
            )
        ]


class Embedding(models.Model):
    """A provider's vector for an assessment's text or its example. Erasing the assessment erases it."""

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="embeddings", db_index=False)
    digest = models.CharField(max_length=64)  # of the model's name and the text
    vector = models.BinaryField()

    class Meta:
        verbose_name = _("embedding")
        verbose_name_plural = _("embeddings")
        constraints = [models.UniqueConstraint(fields=["assessment", "digest"], name="one_embedding_per_text")]

    def __str__(self) -> str:
        return self.digest
