"""Sending: the OpenAI SDK on top of the guarded client, under one deadline, with a record of every attempt."""

import json
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from time import monotonic
from typing import Any, TypeVar

import httpx2
import openai

from replyqa import net
from replyqa.llm import errors, reading
from replyqa.llm.endpoint import Answer, Endpoint, ModelCall
from replyqa.llm.errors import ModelError
from replyqa.llm.health import Health, health_of
from replyqa.llm.masking import Masked

Result = TypeVar("Result")

MAX_ANSWER_BYTES = 8_000_000
PATHS = {"chat_completions": "/chat/completions", "responses": "/responses"}

# Below this level they log URLs and whole requests, and OPENAI_LOG lowers it on import.
for library in ("openai", "httpx2"):
    logging.getLogger(library).setLevel(logging.WARNING)


class Session:
    """The attempts that one call makes on one endpoint."""

    def __init__(
        self, endpoint: Endpoint, health: Health, calls: list[ModelCall] | None, cancel: Future[None] | None
    ) -> None:
        self.endpoint = endpoint
        self.health = health
        self.calls = [] if calls is None else calls
        self.cancel = cancel
        self.api_key = endpoint.api_key.strip()
        self.deadline = monotonic() + endpoint.timeout

    def complete(self, method: str, body: dict[str, Any], read: Callable[[Answer], Result]) -> Result:
        """Ask for one completion. A model that refuses a temperature is asked again without one."""
        endpoint = self.endpoint
        body = {**body, **endpoint.extra_body, "model": endpoint.model}
        for name in ("stream", "stream_options", *(["temperature"] if self.health.refuses_temperature else [])):
            body.pop(name, None)

        def attempt() -> Result:
            with self.attempt(method) as call:
                return read(reading.read_answer(self.post(PATHS[endpoint.wire_api], body, call), endpoint.wire_api))

        try:
            return attempt()
        except errors.TemperatureRefused:
            if body.pop("temperature", None) is None:
                raise
        # A proxied caller's out-of-range value says nothing about the model, so only the endpoint's own is remembered.
        self.health.refuses_temperature |= method != "chat"
        return attempt()

    @contextmanager
    def attempt(self, method: str) -> Iterator[ModelCall]:
        call = ModelCall(self.endpoint.model, method, provider=self.endpoint.name)
        started = monotonic()
        try:
            with self.health.breaker():
                yield call
        except ModelError as error:
            call.error = error.kind
            raise
        except net.Cancelled:
            call.error = "cancelled"
            raise
        finally:
            call.milliseconds = round((monotonic() - started) * 1000)
            self.calls.append(call)

    def post(self, path: str, body: dict[str, Any], call: ModelCall) -> dict[str, Any]:
        masked = Masked(body) if self.endpoint.mask_identifiers else None
        response = self._send(path, masked.body if masked else body)
        answer = reading.loads(response.content)
        if (failure := reading.read_failure(answer)) or not response.is_success:
            raise errors.from_response(response.status_code, failure or answer, self.api_key)
        if not response.content.strip():
            raise ModelError("unavailable", "The provider answered with nothing at all.")
        if not isinstance(answer, dict):
            raise ModelError("bad_output", "The answer is not JSON. Check the base URL, which usually ends in /v1.")
        usage = reading.read_usage(answer)
        call.input_tokens, call.output_tokens = usage["prompt_tokens"], usage["completion_tokens"]
        return masked.restored(answer) if masked else answer

    def _send(self, path: str, body: dict[str, Any]) -> httpx2.Response:
        if not (self.api_key.isascii() and self.api_key.isprintable()):
            raise ModelError("auth", "The API key holds a character that no key has. Paste it again.")
        token = _sending.set(self)
        try:
            content = json.dumps(body, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
            return _client(self.endpoint.base_url).post(path, content=content, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            return error.response
        except _Interrupted as interrupted:
            cause = interrupted.args[0]
            raise (errors.from_net_error(cause) if isinstance(cause, net.NetError) else cause) from None
        except (httpx2.InvalidURL, ValueError):
            raise ModelError("bad_request", "The base URL is not valid, or the request is not valid text.") from None
        finally:
            _sending.reset(token)


def with_backups(
    endpoint: Endpoint, work: Callable[[Session], Result], calls: list[ModelCall] | None, cancel: Future[None] | None
) -> Result:
    """Run `work` on the endpoint, or else on its backup. If both fail, the first one's fault is the one to fix."""
    try:
        return work(Session(endpoint, health_of(endpoint), calls, cancel))
    except ModelError as error:
        # A content block is a signal about the message, and asking elsewhere would bury it.
        if endpoint.backup is None or error.kind == "filtered":
            raise
        masks = endpoint.mask_identifiers or endpoint.backup.mask_identifiers
        try:
            return with_backups(replace(endpoint.backup, mask_identifiers=masks), work, calls, cancel)
        except ModelError as backup_error:
            raise (backup_error if backup_error.kind == "filtered" else error) from None


_sending: ContextVar[Session] = ContextVar("sending")


class _Interrupted(openai.OpenAIError):
    """Carries the guarded client's error through the SDK, which passes only its own errors on unchanged."""


class _GuardedTransport(httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        session = _sending.get()
        # The SDK's headers are dropped whole: it fills them from OPENAI_* variables meant for another provider.
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if session.api_key:
            headers["Authorization"] = f"Bearer {session.api_key}"
        try:
            response = net.request(
                request.method,
                str(request.url),
                headers=headers,
                content=request.content,
                timeout=max(session.deadline - monotonic(), 0),
                max_bytes=MAX_ANSWER_BYTES,
                allow_private=session.endpoint.trusted,
                keep_alive=True,
                cancel=session.cancel,
            )
        except (net.NetError, net.Cancelled) as error:
            raise _Interrupted(error) from None
        return httpx2.Response(response.status_code, content=response.content)


@lru_cache(maxsize=256)
def _client(base_url: str) -> openai.OpenAI:
    # People paste the whole route, and some providers need a query such as ?api-version=.
    address, _, query = base_url.strip().partition("?")
    for path in PATHS.values():
        address = address.rstrip("/").removesuffix(path)
    return openai.OpenAI(
        base_url=address,
        api_key="set by the transport",
        default_query=dict(httpx2.QueryParams(query)),
        max_retries=0,
        http_client=httpx2.Client(transport=_GuardedTransport(), trust_env=False, follow_redirects=False),
    )
