from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.agents.models import Agent, Language, Provider
from replyqa.core.saving import QuickSaving
from safety.models import Assessment


class Contact(models.Model):
    """A customer, as one agent knows them."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="contacts", verbose_name=_("agent"))
    external_id = models.CharField(_("id"), max_length=160)
    name = models.CharField(_("name"), max_length=200, blank=True)
    provider = models.OneToOneField(Provider, models.SET_NULL, null=True, editable=False, related_name="contact")
    created_at = models.DateTimeField(_("first seen"), default=timezone.now)

    class Meta:
        verbose_name = _("contact")
        verbose_name_plural = _("contacts")
        constraints = [models.UniqueConstraint(fields=["agent", "external_id"], name="one_contact_per_id")]

    def __str__(self) -> str:
        return self.name or self.external_id


class Conversation(QuickSaving):
    class Kind(models.TextChoices):
        LIVE = "live", _("Live")
        SAMPLE = "sample", _("Sample data")
        PLAYGROUND = "playground", _("Playground")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="conversations", verbose_name=_("agent"))
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="conversations", verbose_name=_("contact"))
    external_id = models.CharField(_("id"), max_length=160)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.LIVE)
    is_group = models.BooleanField(_("group chat"), default=False)
    language = models.CharField(_("language"), max_length=10, choices=Language)
    stage = models.CharField(_("stage"), max_length=64, blank=True)
    safety_level = models.CharField(_("highest safety level"), max_length=20, blank=True)
    high_risk = models.BooleanField(_("high risk"), default=False)
    support_until = models.DateTimeField(
        _("supporting until"), null=True, blank=True, help_text=_("Until then, drafts leave the persona out.")
    )
    taken_over_by = models.CharField(_("taken over by"), max_length=150, blank=True)
    disclosed_at = models.DateTimeField(null=True, editable=False)
    created_at = models.DateTimeField(_("started"), default=timezone.now)
    last_message_at = models.DateTimeField(_("last message"), default=timezone.now)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")
        constraints = [models.UniqueConstraint(fields=["agent", "external_id"], name="one_conversation_per_id")]
        indexes = [
            models.Index(fields=["agent", "last_message_at"]),
            models.Index(
                fields=["last_message_at"], condition=models.Q(high_risk=True), name="high_risk_conversations"
            ),
        ]

    def __str__(self) -> str:
        return self.external_id

    @property
    def is_playground(self) -> bool:
        return self.kind == self.Kind.PLAYGROUND

    @property
    def is_supporting(self) -> bool:
        return self.support_until is not None and self.support_until > timezone.now()


class Message(QuickSaving):
    """What the customer wrote, or what was sent to them. A draft becomes a message only when it is sent."""

    class Author(models.TextChoices):
        CUSTOMER = "customer", _("Customer")
        AGENT = "agent", _("Agent")
        PERSON = "person", _("Person")
        FIXED = "fixed", _("Fixed reply")
        OUTSIDE = "outside", _("Sent outside ReplyQA")

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="messages", verbose_name=_("conversation")
    )
    sender = models.ForeignKey(Contact, models.CASCADE, null=True, related_name="messages", verbose_name=_("contact"))
    author = models.CharField(_("author"), max_length=20, choices=Author)
    text = models.TextField(_("text"), blank=True)
    external_id = models.CharField(max_length=200, blank=True, help_text="The sender's own id for it.")
    metadata_json = models.JSONField(_("metadata"), default=dict, blank=True)
    assessment = models.OneToOneField(Assessment, models.SET_NULL, null=True, related_name="message")
    high_risk = models.BooleanField(_("high risk"), default=False)
    withdrawn = models.BooleanField(_("withdrawn before delivery"), default=False)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "external_id"], condition=~models.Q(external_id=""), name="one_message_per_id"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_author_display()} {self.pk}"

    @property
    def role(self) -> str:
        return self.role_of(self.author)

    @classmethod
    def role_of(cls, author: str) -> str:
        return "user" if author == cls.Author.CUSTOMER else "assistant"


class Note(models.Model):
    """Between colleagues: neither the customer nor the model sees it."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="notes")
    text = models.TextField(_("note"))
    written_by = models.CharField(_("by"), max_length=150)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    def __str__(self) -> str:
        return f"{self.written_by} {self.pk}"
