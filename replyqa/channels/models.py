from django.db import models
from django.utils.translation import gettext_lazy as _

from replyqa.conversations.models import Message
from replyqa.core.sealing import SealedField
from replyqa.delivery.errors import explained
from replyqa.delivery.models import Channel


class Attachment(models.Model):
    """A copy of what a customer sent. The service's own copy expires, and is out of the reviewer's reach."""

    class Kind(models.TextChoices):
        PICTURE = "picture", _("Picture")
        VOICE = "voice", _("Voice message")
        VIDEO = "video", _("Video")
        FILE = "file", _("File")

    message = models.OneToOneField(Message, models.CASCADE, related_name="attachment")
    kind = models.CharField(max_length=10, choices=Kind)
    sealed_reference = SealedField(blank=True, help_text="What the adapter fetches it by. Emptied once that is over.")
    content = models.BinaryField(default=b"")
    content_type = models.CharField(max_length=100, blank=True, help_text="Empty until it has been fetched.")
    cause = models.CharField(max_length=300, blank=True)
    detail = models.CharField(max_length=300, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def why(self) -> str:
        return explained(self.cause, self.detail)


class ServiceAccount(models.Model):
    """How far one 微信客服 account's messages have been read."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="service_accounts")
    open_kfid = models.CharField(max_length=64)
    cursor = models.CharField(max_length=200, blank=True)
    sealed_token = SealedField(blank=True, help_text="From the latest callback.")
    token_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "open_kfid"], name="one_cursor_per_account")]

    def __str__(self) -> str:
        return self.open_kfid
