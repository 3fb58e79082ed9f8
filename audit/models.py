"""What the gate decided and what people did. The `*_key` columns are opaque: the application gives them meaning."""

from typing import Any, NoReturn

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class QualityAudit(models.Model):
    """One run of the gate, with the case that it judged."""

    class Purpose(models.TextChoices):
        DRAFT = "draft", _("First draft")
        REWRITE = "rewrite", _("Rewrite")
        BEFORE_SENDING = "before_sending", _("Check before sending")
        ADVICE = "advice", _("Advice on a person's text")

    agent_key = models.BigIntegerField()
    contact_key = models.BigIntegerField(db_index=True)
    conversation_key = models.BigIntegerField(db_index=True)
    message_key = models.BigIntegerField(db_index=True)
    purpose = models.CharField(_("purpose"), max_length=20, choices=Purpose)
    case = models.JSONField(_("case"))
    verdict = models.JSONField(_("verdict"))
    passed = models.BooleanField(_("passed"))
    quality_score = models.PositiveSmallIntegerField(_("quality score"))
    scenario = models.CharField(_("scenario"), max_length=30)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("quality audit")
        verbose_name_plural = _("quality audits")
        indexes = [
            models.Index(fields=["agent_key", "created_at"]),
            # All that the list of audits filters by, so that counting never reads the wide rows.
            models.Index(fields=["created_at", "agent_key", "conversation_key", "purpose", "passed"]),
        ]

    def __str__(self) -> str:
        return f"{self.get_purpose_display()} {self.pk}"

    @property
    def reply(self) -> str:
        return str(self.case["reply"])


class FailedCheck(models.Model):
    """A check that an audit failed, as a row so that lists can filter and count by it."""

    audit = models.ForeignKey(QualityAudit, models.CASCADE, related_name="failed_checks")
    check_id = models.CharField(_("check"), max_length=40)
    # Copied from the audit, so that counting never reads its wide rows.
    purpose = models.CharField(max_length=20, choices=QualityAudit.Purpose)
    agent_key = models.BigIntegerField()
    message_key = models.BigIntegerField(db_index=True)
    created_at = models.DateTimeField()

    class Meta:
        indexes = [
            models.Index(fields=["created_at", "agent_key", "check_id", "purpose", "audit"]),
            models.Index(fields=["check_id", "audit", "message_key"]),
        ]

    def __str__(self) -> str:
        return self.check_id


class AppendOnly(Exception):
    def __init__(self) -> None:
        super().__init__("Audit events can't be changed or deleted.")


class EventQuerySet(models.QuerySet["Event"]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise AppendOnly

    def delete(self) -> NoReturn:
        raise AppendOnly


class Event(models.Model):
    """Who did what to which row. It holds ids and codes, never free text, so it can outlive what it names."""

    action = models.CharField(_("action"), max_length=50)
    actor_kind = models.CharField(max_length=10)
    actor_key = models.BigIntegerField(null=True)
    actor_name = models.CharField(_("by"), max_length=150)
    agent_key = models.BigIntegerField(null=True)
    target_type = models.CharField(_("kind of object"), max_length=60)
    target_key = models.BigIntegerField(_("object id"))
    details = models.JSONField(_("details"), default=dict)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    objects = EventQuerySet.as_manager()

    class Meta:
        verbose_name = _("audit event")
        verbose_name_plural = _("audit events")
        indexes = [models.Index(fields=["target_type", "target_key"]), models.Index(fields=["agent_key", "created_at"])]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    def save(self, **kwargs: Any) -> None:
        if not self._state.adding:
            raise AppendOnly
        super().save(**kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnly
