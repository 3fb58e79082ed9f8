"""What this process has learnt about each endpoint: which method works, and whether it is down."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from time import monotonic

from replyqa.llm.endpoint import Endpoint
from replyqa.llm.errors import ModelError

FAILURES_TO_OPEN = 5
SECONDS_OPEN = 10.0
# One odd answer must not tie an endpoint to a weaker method for good.
SECONDS_TO_REMEMBER = 3600.0

LADDERS = {
    "chat_completions": ("function_calling", "json_schema", "json_mode"),
    "responses": ("json_schema", "function_calling", "json_mode"),
}


class Health:
    def __init__(self) -> None:
        self.refuses_temperature = False
        self._method = ""
        self._method_until = 0.0
        self._failures = 0
        self._open_until = 0.0
        self._lock = threading.Lock()

    def methods(self, endpoint: Endpoint) -> list[str]:
        if endpoint.output_method:
            return [endpoint.output_method]
        first = self._method if monotonic() < self._method_until else ""
        return sorted(LADDERS[endpoint.wire_api], key=lambda method: method != first)

    def remember(self, method: str) -> None:
        self._method, self._method_until = method, monotonic() + SECONDS_TO_REMEMBER

    @contextmanager
    def breaker(self) -> Iterator[None]:
        """Fail at once while the endpoint is down, letting one call through after each pause to find out."""
        with self._lock:
            if self._failures >= FAILURES_TO_OPEN:
                if monotonic() < self._open_until:
                    raise ModelError("unavailable", "The provider keeps failing, so calls to it are paused briefly.")
                self._open_until = monotonic() + SECONDS_OPEN
        try:
            yield
        except ModelError as error:
            self._record(down=error.kind in {"timeout", "unavailable"})
            raise
        self._record(down=False)

    def _record(self, *, down: bool) -> None:
        with self._lock:
            self._failures = self._failures + 1 if down else 0
            self._open_until = monotonic() + SECONDS_OPEN


def health_of(endpoint: Endpoint) -> Health:
    # The key and trust are part of the identity, so that one contact's failures never pause another's calls.
    return _health(endpoint.base_url, endpoint.api_key, endpoint.model, endpoint.wire_api, endpoint.trusted)


@lru_cache(maxsize=1024)
def _health(*identity: object) -> Health:
    return Health()


def reset() -> None:
    """Forget everything learnt, in this process."""
    _health.cache_clear()
