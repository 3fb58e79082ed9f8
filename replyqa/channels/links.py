from django.conf import settings
from django.urls import reverse

from replyqa.conversations.models import Alert
from replyqa.review.models import Draft


def public_url(name: str, *args: object) -> str:
    """Only a path while REPLYQA_PUBLIC_URL is not set."""
    return f"{settings.REPLYQA_PUBLIC_URL}{reverse(name, args=args)}"


def review_url(item: Draft | Alert) -> str:
    return public_url("desk_draft" if isinstance(item, Draft) else "desk_alert", item.pk)
