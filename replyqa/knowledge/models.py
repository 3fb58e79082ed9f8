import uuid

from django.db import models
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from replyqa.agents.models import Agent

NAME_CHARACTERS = 200


class Edition(models.Model):
    """The present state of one agent's knowledge. Writers lock this row, and searches cache by its stamp."""

    agent = models.OneToOneField(Agent, models.CASCADE, primary_key=True, related_name="knowledge_edition")
    stamp = models.UUIDField(default=uuid.uuid4, help_text="Made anew by every change.")
    embedded_with = models.CharField(max_length=200, blank=True, help_text="The model that has seen every entry.")

    def __str__(self) -> str:
        return str(self.stamp)


class Source(models.Model):
    """An imported file. Importing under the same name replaces its entries."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="knowledge_sources", verbose_name=_("agent"))
    name = models.CharField(_("name"), max_length=NAME_CHARACTERS)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    imported_by = models.CharField(_("imported by"), max_length=150)
    imported_at = models.DateTimeField(_("imported"), default=timezone.now)

    class Meta:
        verbose_name = _("knowledge source")
        verbose_name_plural = _("knowledge sources")
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="one_source_per_name")]

    def __str__(self) -> str:
        return self.name


class Entry(models.Model):
    """One rule, passage or table row that replies may rest on. One that was typed in has no source."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="knowledge", verbose_name=_("agent"))
    source = models.ForeignKey(
        Source, models.CASCADE, null=True, blank=True, related_name="entries", verbose_name=_("source")
    )
    title = models.CharField(_("title"), max_length=NAME_CHARACTERS, blank=True)
    text = models.TextField(_("text"))
    # Pairs, because PostgreSQL would put an object's keys in another order.
    record = models.JSONField(default=list, editable=False, help_text="A table row, as [column, value] pairs.")
    expires_at = models.DateTimeField(
        _("expires"), null=True, blank=True, help_text=_("From then on it is no longer evidence.")
    )
    terms = models.BinaryField(help_text="What searches match: see terms.py.")
    digest = models.CharField(max_length=32, editable=False, help_text="Of the title and text. It finds the vector.")
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("knowledge entry")
        verbose_name_plural = _("knowledge entries")

    def __str__(self) -> str:
        return Truncator(self.text).chars(60)

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Vector(models.Model):
    """A provider's embedding of an entry's text. It outlives the entry, so a new import pays only for what changed."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    model = models.CharField(max_length=200)
    digest = models.CharField(max_length=32)
    values = models.BinaryField(help_text="Little-endian float32, of length 1. Empty if the provider refused the text.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "model", "digest"], name="one_vector_per_text")]

    def __str__(self) -> str:
        return self.digest
