from django import template

from replyqa.admin.customer_text import customer_text

register = template.Library()


@register.filter
def shortened(text: object, limit: int) -> str:
    """Use it in place of truncatechars, which would leave an analyst the first half of a phone number."""
    return customer_text(str(text), limit=limit)
