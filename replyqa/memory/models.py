from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.conversations.models import Contact, Message


class Memory(models.Model):
    """Something a contact said that is worth knowing later."""

    contact = models.ForeignKey(Contact, models.CASCADE, related_name="memories", verbose_name=_("contact"))
    message = models.ForeignKey(Message, models.CASCADE, related_name="memories", verbose_name=_("message"))
    text = models.TextField(_("text"))
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")

    def __str__(self) -> str:
        return self.text[:60]
