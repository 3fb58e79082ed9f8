from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.agents.models import Agent


class Entry(models.Model):
    """One rule, article or table row that replies may rest on."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="knowledge", verbose_name=_("agent"))
    title = models.CharField(_("title"), max_length=200, blank=True)
    text = models.TextField(_("text"))
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("knowledge entry")
        verbose_name_plural = _("knowledge entries")

    def __str__(self) -> str:
        return self.title or self.text[:60]
