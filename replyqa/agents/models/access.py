from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.core.validators import MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.events import Actor
from replyqa.agents.models.agent import Agent
from replyqa.agents.validators import validate_time_zone


class User(AbstractUser):
    """A person who works in the admin. Groups say what they may do, and `agents` to whose data."""

    agents = models.ManyToManyField(Agent, blank=True, related_name="users", verbose_name=_("agents"))
    language = models.CharField(_("language"), max_length=10, choices=settings.LANGUAGES, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True, validators=[validate_time_zone])

    @property
    def actor(self) -> Actor:
        return Actor("user", self.pk, self.username)


class ApiKey(models.Model):
    """Only its hash is stored. `prefix` lets people tell keys apart."""

    class Role(models.TextChoices):
        BOT = "bot", _("Bot")
        REVIEWER = "reviewer", _("Reviewer")
        ANALYST = "analyst", _("Analyst")
        APP = "app", _("App that makes its own agents")

    name = models.CharField(_("name"), max_length=100)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="api_keys", verbose_name=_("agent"))
    role = models.CharField(_("role"), max_length=20, choices=Role, default=Role.BOT)
    requests_per_minute = models.PositiveIntegerField(
        _("requests a minute"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("Empty uses the server's limit."),
    )
    prefix = models.CharField(_("starts with"), max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)
    collected_at = models.DateTimeField(_("last read the outbox"), null=True, editable=False)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")

    def __str__(self) -> str:
        return self.name

    @property
    def actor(self) -> Actor:
        return Actor("key", self.pk, self.name)
