"""The models that one turn may ask, and the caller who may stop waiting for them."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from replyqa.conversations.selectors import contact_endpoints
from replyqa.llm import Endpoint, ModelError
from replyqa.pipeline.models import Turn

T = TypeVar("T")


class NoModel(Exception):
    pass


class Providers:
    def __init__(self, turn: Turn, *, cancel: Future[None] | None = None) -> None:
        self.turn = turn
        self.cancel = cancel
        self.endpoints = contact_endpoints(turn.message.sender or turn.conversation.contact, turn.agent)

    def ask(self, call: Callable[[Endpoint], T]) -> T:
        """Try the contact's own provider, then the operator's if the agent allows that."""
        failure: Exception = NoModel()
        for endpoint in self.endpoints:
            try:
                return call(endpoint)
            except ModelError as error:
                if error.kind == "filtered":
                    raise
                self.note_failure(endpoint, error.kind)
                failure = error
        raise failure

    def note_failure(self, endpoint: Endpoint, kind: str) -> None:
        if not endpoint.trusted:
            self.turn.provider_error = str(kind)
