from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from replyqa.agents.validators import validate_http_url, validate_object
from replyqa.core.sealing import SealedField


class Provider(models.Model):
    """An OpenAI-compatible endpoint and the model to use on it."""

    class WireApi(models.TextChoices):
        CHAT_COMPLETIONS = "chat_completions", "Chat Completions"
        RESPONSES = "responses", "Responses"

    class OutputMethod(models.TextChoices):
        AUTOMATIC = "", _("Find one that works")
        FUNCTION_CALLING = "function_calling", "function_calling"
        JSON_SCHEMA = "json_schema", "json_schema"
        JSON_MODE = "json_mode", "json_mode"

    name = models.CharField(_("name"), max_length=100, unique=True)
    base_url = models.CharField(
        _("base URL"), max_length=500, validators=[validate_http_url], help_text=_("It usually ends in /v1.")
    )
    sealed_api_key = SealedField(blank=True, editable=False)
    model = models.CharField(_("model"), max_length=200)
    wire_api = models.CharField(_("wire API"), max_length=20, choices=WireApi, default=WireApi.CHAT_COMPLETIONS)
    output_method = models.CharField(_("structured output"), max_length=20, choices=OutputMethod, blank=True)
    reasoning_effort = models.CharField(
        _("reasoning effort"), max_length=20, blank=True, help_text=_("Such as low or high. Empty sends none.")
    )
    temperature = models.FloatField(
        _("temperature"),
        null=True,
        blank=True,
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text=_("Leave it empty for a model that refuses one."),
    )
    extra_body = models.JSONField(
        _("extra body"),
        default=dict,
        blank=True,
        validators=[validate_object],
        help_text=_("JSON that is added to every request."),
    )
    timeout = models.FloatField(
        _("deadline in seconds"), default=30, validators=[MinValueValidator(0.1), MaxValueValidator(600)]
    )
    embedding_model = models.CharField(
        _("embedding model"), max_length=200, blank=True, help_text=_("Optional. Searches then use meaning too.")
    )
    mask_identifiers = models.BooleanField(
        _("mask personal details"),
        default=False,
        help_text=_("Phone numbers, e-mail addresses, id and card numbers go as placeholders, and are put back after."),
    )
    backup = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("second provider"),
        help_text=_("Used while this one is down."),
    )
    is_contacts_own = models.BooleanField(default=False, editable=False)

    class Meta:
        verbose_name = _("provider")
        verbose_name_plural = _("providers")

    def __str__(self) -> str:
        return self.name
