import logging
import time
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.cache import cache
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from replyqa.agents.models import ApiKey

if TYPE_CHECKING:
    from rest_framework.views import APIView

logger = logging.getLogger(__name__)

WINDOW_SECONDS = 60


class KeyRate(BaseThrottle):
    """One counter a key and minute. The framework's own throttles keep, and race over, a list of every request."""

    def allow_request(self, request: Request, view: "APIView") -> bool:
        key = request.auth
        if not isinstance(key, ApiKey):
            return True
        counter = f"rate:{key.prefix}:{key.pk}:{int(time.time() // WINDOW_SECONDS)}"
        try:
            count = 1 if cache.add(counter, 1, timeout=2 * WINDOW_SECONDS) else cache.incr(counter)
        except Exception as error:
            logger.warning("The rate limit is off while its cache fails (%s)", type(error).__name__)
            return True  # A message may be a crisis, and is never refused for this.
        return count <= (key.requests_per_minute or settings.REPLYQA_RATE_LIMIT)

    def wait(self) -> float:
        return WINDOW_SECONDS - time.time() % WINDOW_SECONDS
