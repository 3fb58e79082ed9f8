"""Turns and drafts are the counted rows that change after they are made."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from replyqa.analytics.rollups import rollups_outdate
from replyqa.core.signals import turns_updated
from replyqa.pipeline.models import Turn
from replyqa.review.models import Draft


@receiver(post_save, sender=Turn)
@receiver(post_save, sender=Draft)
def _saved(instance: Turn | Draft, **_: Any) -> None:
    rollups_outdate(created=[instance.created_at])


@receiver(turns_updated)
def _updated(created: Iterable[datetime], **_: Any) -> None:
    rollups_outdate(created=created)
