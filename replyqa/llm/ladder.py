"""Structured output: try each way of asking until one gives an answer that the caller accepts."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

import langsmith
from langchain_core.language_models import LanguageModelInput
from langchain_core.runnables import Runnable, RunnableConfig

from replyqa.llm.endpoint import Answer, Endpoint, ModelCall
from replyqa.llm.errors import ModelError, bad_output
from replyqa.llm.payloads import structured_body
from replyqa.llm.reading import read_object
from replyqa.llm.session import Session, with_backups

Result = TypeVar("Result")

# Piping a prompt into the runnable makes a chain, which LANGSMITH_TRACING would otherwise upload.
langsmith.configure(enabled=False)


class Ladder(Runnable[LanguageModelInput, Result]):
    def __init__(
        self,
        endpoint: Endpoint,
        schema: Mapping[str, Any],
        accept: Callable[[dict[str, Any]], Result],
        calls: list[ModelCall] | None = None,
        cancel: Future[None] | None = None,
    ) -> None:
        self.endpoint = endpoint
        self.schema_json = json.dumps(schema, ensure_ascii=False)
        self.accept = accept
        self.calls = calls
        self.cancel = cancel

    def invoke(self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any) -> Result:
        return with_backups(self.endpoint, lambda session: self.climb(session, input), self.calls, self.cancel)

    def climb(self, session: Session, prompt: LanguageModelInput) -> Result:
        failures: list[ModelError] = []
        for method in session.health.methods(session.endpoint):
            body = structured_body(session.endpoint, self.schema_json, method, prompt)
            try:
                result = session.complete(method, body, self._read)
            except ModelError as error:
                if not error.another_method_may_work:
                    raise
                failures.append(error)
            else:
                if failures:
                    session.health.remember(method)
                return result
        # If any method reached the model, its answer is the problem, not the methods that the provider lacks.
        raise next((error for error in failures if error.kind == "bad_output"), failures[-1])

    def _read(self, answer: Answer) -> Result:
        found = read_object(answer)
        try:
            return self.accept(found)
        except ValueError as error:
            message = "The model's answer does not fit the schema. Choose a more capable model."
            raise bad_output(message, detail=str(error)) from None
