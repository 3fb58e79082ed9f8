from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from replyqa.agents.models import Agent, User
from replyqa.conversations.models import Contact
from replyqa.evaluation.shapes import ID_LIMIT
from replyqa.pipeline.models import Turn


class DataSet(models.Model):
    class Kind(models.TextChoices):
        GATE = "gate", _("Gate cases")
        SAFETY = "safety", _("Safety cases")
        SCENARIOS = "scenarios", _("Scenarios")
        REPLIES = "replies", _("Replies to scenarios")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="data_sets", verbose_name=_("agent"))
    name = models.SlugField(_("name"), max_length=80, allow_unicode=True, db_index=False)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    content_hash = models.CharField(_("content hash"), max_length=64, blank=True)
    frozen_at = models.DateTimeField(_("frozen"), null=True)
    created_by = models.CharField(_("by"), max_length=150)
    created_at = models.DateTimeField(_("created"), default=timezone.now)

    class Meta:
        verbose_name = _("data set")
        verbose_name_plural = _("data sets")
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="one_data_set_per_name")]

    def __str__(self) -> str:
        return self.name


class Case(models.Model):
    """One line of a data set."""

    data_set = models.ForeignKey(DataSet, models.CASCADE, related_name="cases", db_index=False)
    key = models.CharField(_("id"), max_length=ID_LIMIT)
    content = models.JSONField()
    contact = models.ForeignKey(
        Contact,
        models.CASCADE,
        null=True,
        related_name="evaluation_cases",
        help_text="Whose words it was made from. Erasing them erases it, even from a frozen set.",
    )

    class Meta:
        verbose_name = _("case")
        verbose_name_plural = _("cases")
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["data_set", "key"], name="one_case_per_id")]

    def __str__(self) -> str:
        return self.key


class Run(models.Model):
    class Kind(models.TextChoices):
        GATE = "gate", _("Test of the gate")
        SAFETY = "safety", _("Test of the safety analysis")
        DRAFT = "draft", _("Replies to scenarios")
        SCORE = "score", _("Rubric scores")
        COMPARE = "compare", _("Blind comparison")
        REPLAY = "replay", _("Replay")

    class Status(models.TextChoices):
        AWAITING_CANDIDATES = "awaiting_candidates", _("Waiting for both sides to be frozen")
        RUNNING = "running", _("Running")
        AWAITING_REVIEWS = "awaiting_reviews", _("Waiting for reviewers")
        STOPPED = "stopped", pgettext_lazy("run status", "Stopped")
        DONE = "done", _("Done")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="runs", verbose_name=_("agent"))
    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    status = models.CharField(_("status"), max_length=30, choices=Status, default=Status.RUNNING)
    problem = models.TextField(_("problem"), blank=True, help_text="Why it stopped, if nobody stopped it.")
    data_set = models.ForeignKey(DataSet, models.CASCADE, null=True, related_name="runs", verbose_name=_("data set"))
    old = models.ForeignKey(DataSet, models.CASCADE, null=True, related_name="+", verbose_name=_("old replies"))
    new = models.ForeignKey(DataSet, models.CASCADE, null=True, related_name="+", verbose_name=_("new replies"))
    content_hashes = models.JSONField(default=dict, help_text="Of each data set, by name, when the run began.")

    agent_version = models.PositiveIntegerField(_("agent version"))
    settings = models.JSONField(default=dict, help_text="The agent's settings on trial, whole, so that it can resume.")
    by_people = models.BooleanField(_("judged by reviewers"), default=False)
    judge = models.CharField(_("judge"), max_length=100, blank=True, help_text="A provider. Empty is the agent's.")
    seed = models.PositiveIntegerField(_("seed"), default=0, validators=[MaxValueValidator(2**31 - 1)])
    analyse_again = models.BooleanField(_("judge each message's safety again"), default=False)
    draft_again = models.BooleanField(_("write each reply again"), default=False)
    concurrency = models.PositiveSmallIntegerField(
        _("model calls at a time"), default=4, validators=[MinValueValidator(1), MaxValueValidator(32)]
    )
    limits = models.JSONField(default=dict, help_text="What the command that began it holds the result to.")
    created_by = models.CharField(_("by"), max_length=150)
    created_at = models.DateTimeField(_("started"), default=timezone.now)

    class Meta:
        verbose_name = _("evaluation run")
        verbose_name_plural = _("evaluation runs")

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.pk}"


class Result(models.Model):
    """One case or past turn in a run. A finding may quote them, so it is deleted with any of them."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="results", db_index=False)
    case = models.ForeignKey(Case, models.CASCADE, null=True, related_name="+")
    old = models.ForeignKey(Case, models.CASCADE, null=True, related_name="+")
    new = models.ForeignKey(Case, models.CASCADE, null=True, related_name="+")
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="replays")
    done = models.BooleanField(default=False)
    finding = models.JSONField(default=dict, help_text="It has an `error` if no answer could be had.")

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["run", "done"])]

    def __str__(self) -> str:
        return f"{self.run_id}.{self.pk}"


class Rating(models.Model):
    """A person's marks for a reply, or their choice in a pair. A correction is a new row."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="ratings")
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    content = models.JSONField()
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.result_id}.{self.pk}"
