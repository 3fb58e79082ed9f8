from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from replyqa.agents import validators
from replyqa.agents.models.provider import Provider
from safety.replies import DEFAULT_WATCH_PHRASES


class Language(models.TextChoices):
    ENGLISH = "en", "English"
    SIMPLIFIED = "zh-hans", "简体中文"
    TRADITIONAL = "zh-hant", "繁體中文"


def default_watch_phrases() -> list[str]:
    return list(DEFAULT_WATCH_PHRASES)


class Agent(models.Model):
    """One bot: its persona, its rules, and how much it may send without a person."""

    class Mode(models.TextChoices):
        REVIEW = "review", _("Review: every draft waits for a person")
        AUTO = "auto", _("Auto: send what passes and is judged safe")
        AUTOPILOT = "autopilot", _("Autopilot: send what passes and needs no person")
        SHADOW = "shadow", _("Shadow: only record what would have happened")

    class Profile(models.TextChoices):
        SERVICE = "service", _("Service: all 14 checks")
        FACTS = "facts", _("Facts: claims, promises and leaks only")
        COMPANION = "companion", _("Companion: length, repetition and leaks only")

    class OnHold(models.TextChoices):
        QUEUE = "queue", _("Wait for a reviewer")
        FALLBACK = "fallback", _("Send the fallback reply instead")

    class Region(models.TextChoices):
        UNSET = "", _("Not set")
        CN = "CN", _("Mainland China")
        HK = "HK", _("Hong Kong")
        TW = "TW", _("Taiwan")
        US = "US", _("United States")
        GB = "GB", _("United Kingdom")

    class VotingRule(models.TextChoices):
        STRICTEST = "strictest", _("The strictest vote wins")
        MAJORITY = "majority", _("The majority wins")

    slug = models.SlugField(_("slug"), max_length=64, unique=True)
    name = models.CharField(_("name"), max_length=100)
    instructions = models.TextField(
        _("instructions"),
        blank=True,
        validators=[MaxLengthValidator(20_000)],
        help_text=_("Persona and tone. They are not evidence: put prices and rules in the knowledge."),
    )
    business_goal = models.CharField(_("business goal"), max_length=500, blank=True)
    mode = models.CharField(_("mode"), max_length=20, choices=Mode, default=Mode.REVIEW)
    on_hold = models.CharField(_("when a reply is held"), max_length=20, choices=OnHold, default=OnHold.QUEUE)
    send_holding_text = models.BooleanField(
        _("send the holding text"), default=False, help_text=_("Tell the customer, once, that a person will reply.")
    )
    handoff = models.BooleanField(
        _("let the model hand over"),
        default=False,
        help_text=_("Gives it the handoff tool, which puts the conversation in the reviewers' queue."),
    )
    language = models.CharField(
        _("language"),
        max_length=10,
        choices=Language,
        default=Language.ENGLISH,
        help_text=_("For fixed replies, until the customer's own language is known."),
    )
    time_zone = models.CharField(
        _("time zone"), max_length=64, default="UTC", validators=[validators.validate_time_zone]
    )

    provider = models.ForeignKey(
        Provider, models.PROTECT, null=True, blank=True, related_name="agents", verbose_name=_("provider")
    )
    provider_fallback = models.BooleanField(
        _("fall back from a contact's own provider"),
        default=False,
        help_text=_("Without this, a contact whose own key fails gets no safety analysis."),
    )
    speculative = models.BooleanField(
        _("draft beside the safety analysis"),
        default=False,
        help_text=_("Replies come sooner. If the message is not safe, that draft is paid for and thrown away."),
    )
    context_budget = models.PositiveIntegerField(
        _("prompt budget in characters"),
        default=12_000,
        validators=[MinValueValidator(6000), MaxValueValidator(400_000)],
    )

    region = models.CharField(
        _("region"), max_length=2, choices=Region, blank=True, help_text=_("It decides the crisis line.")
    )
    crisis_line = models.CharField(
        _("crisis line"), max_length=200, blank=True, help_text=_("Given in place of the region's.")
    )
    voters = models.ManyToManyField(
        Provider,
        blank=True,
        related_name="voting_agents",
        verbose_name=_("providers that vote on safety"),
        help_text=_("Empty leaves the analysis to the agent's provider."),
    )
    voting_rule = models.CharField(_("voting rule"), max_length=20, choices=VotingRule, default=VotingRule.STRICTEST)
    hold_unjudged = models.BooleanField(
        _("hold turns that were not judged"), default=False, help_text=_("Applies in autopilot.")
    )
    watch_phrases = models.JSONField(
        _("watch phrases"),
        default=default_watch_phrases,
        blank=True,
        validators=[validators.validate_phrases],
        help_text=_("When no model judged a message, one of these in it holds the turn and alerts a person."),
    )
    fixed_replies = models.JSONField(
        _("fixed replies"), default=dict, blank=True, validators=[validators.validate_fixed_replies]
    )
    disclosure_minutes = models.PositiveIntegerField(
        _("say that this is an AI every so many minutes"),
        default=0,
        validators=[MaxValueValidator(525_600)],
        help_text=_("It is also said at the start. 0 never says it."),
    )

    retention_days = models.PositiveIntegerField(
        _("erase messages after so many days"),
        default=0,
        validators=[MaxValueValidator(36_500)],
        help_text=_("With every copy of them, within the hour and for good. 0 keeps them."),
    )

    profile = models.CharField(_("gate profile"), max_length=20, choices=Profile, default=Profile.SERVICE)
    threshold = models.PositiveSmallIntegerField(
        _("lowest passing score"), default=75, validators=[MaxValueValidator(100)]
    )
    check_modes = models.JSONField(_("checks"), default=dict, blank=True, validators=[validators.validate_check_modes])
    check_weights = models.JSONField(
        _("weights"), default=dict, blank=True, validators=[validators.validate_check_weights]
    )
    word_lists = models.JSONField(
        _("word lists"), default=dict, blank=True, validators=[validators.validate_word_lists]
    )
    max_chinese_characters = models.PositiveSmallIntegerField(
        _("longest reply in Chinese characters"),
        default=300,
        validators=[MinValueValidator(1), MaxValueValidator(8000)],
    )
    max_english_words = models.PositiveSmallIntegerField(
        _("longest reply in English words"), default=150, validators=[MinValueValidator(1), MaxValueValidator(8000)]
    )

    parent = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        editable=False,
        related_name="children",
        help_text="The agent whose app key made this one.",
    )
    version = models.PositiveIntegerField(_("version"), default=0, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("agent")
        verbose_name_plural = _("agents")

    def __str__(self) -> str:
        return self.name


class Stage(models.Model):
    """A step of the agent's playbook."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="stages")
    position = models.PositiveSmallIntegerField(_("position"), default=0)
    name = models.CharField(_("name"), max_length=64)
    goal = models.CharField(_("goal"), max_length=300, blank=True)
    next_steps = models.JSONField(_("next steps"), default=list, blank=True, validators=[validators.validate_phrases])

    class Meta:
        verbose_name = _("playbook stage")
        verbose_name_plural = _("playbook stages")
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="one_stage_per_name")]

    def __str__(self) -> str:
        return self.name


class AgentVersion(models.Model):
    """An agent's settings as they stood after one change."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="versions", verbose_name=_("agent"))
    number = models.PositiveIntegerField(_("version"))
    document = models.JSONField(_("settings"))
    created_by = models.CharField(_("by"), max_length=150)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("agent version")
        verbose_name_plural = _("agent versions")
        constraints = [models.UniqueConstraint(fields=["agent", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"{self.agent} v{self.number}"
