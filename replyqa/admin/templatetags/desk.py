from datetime import datetime, timedelta

from django import template
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

register = template.Library()


@register.filter
def span_from_now(moment: datetime) -> str:
    """How far off a moment is, either way, in its largest unit."""
    earlier, later = sorted((moment, timezone.now()))
    return _("under a minute") if later - earlier < timedelta(minutes=1) else timesince(earlier, later, depth=1)
