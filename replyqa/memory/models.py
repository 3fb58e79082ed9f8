from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.core.saving import QuickSaving
from safety import choices

TEXT_CHARACTERS = 300
FIELD_CHARACTERS = 60
SUMMARY_CHARACTERS = 1200


class Memory(models.Model):
    """Something a contact said that is worth knowing later. A contact belongs to one agent, and so does this."""

    class Kind(models.TextChoices):
        FACT = "fact", _("Fact")
        PROFILE = "profile", _("Profile")
        BOUNDARY = "boundary", _("Boundary")

    contact = models.ForeignKey(Contact, models.CASCADE, related_name="memories", verbose_name=_("contact"))
    message = models.ForeignKey(Message, models.CASCADE, related_name="memories", verbose_name=_("message"))
    only_in = models.ForeignKey(
        Conversation,
        models.CASCADE,
        null=True,
        related_name="+",
        verbose_name=_("used only in"),
        help_text=_("What was said in a group chat or the playground stays there."),
    )
    kind = models.CharField(_("kind"), max_length=10, choices=Kind, default=Kind.FACT)
    field = models.CharField(_("profile field"), max_length=FIELD_CHARACTERS, blank=True)
    text = models.TextField(_("text"), max_length=TEXT_CHARACTERS)
    quote = models.TextField(_("the customer's words"))
    corrected_by = models.CharField(_("corrected by"), max_length=150, blank=True)
    stated_at = models.DateTimeField(_("said or corrected"), default=timezone.now)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"


class Summary(QuickSaving):
    """A conversation's rolling summary, and how far the conversation has been read for memory."""

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, primary_key=True, related_name="summary", verbose_name=_("conversation")
    )
    text = models.TextField(_("summary"), blank=True)
    read_up_to = models.BigIntegerField(default=0, help_text="The id of the last message read. None is read twice.")
    strictest_policy = models.CharField(
        max_length=16,
        choices=choices.MEMORY_POLICIES,
        default="full",
        help_text="Of the messages read. Any later reply may repeat one of them, so replies come under it too.",
    )
    revision = models.PositiveIntegerField(default=0, help_text="Counts people's changes: each voids a run under way.")
    updated_at = models.DateTimeField(_("updated"), default=timezone.now)

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"
