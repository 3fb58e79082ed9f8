"""The one way by which customers' words, and text that may quote them, reach the analysts' pages and exports."""

from django.http import HttpRequest
from django.utils.text import Truncator


def customer_text(request: HttpRequest, text: str, *, limit: int | None = None) -> str:
    """`text` as this user is shown it. Shorten it only here: half a phone number can't be told for one."""
    return text if limit is None else Truncator(" ".join(text.split())).chars(limit)
