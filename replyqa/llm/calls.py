"""The three kinds of call. Each raises `ModelError`, or `Cancelled` once `cancel` resolves."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from replyqa.llm.endpoint import OUTPUT_METHODS, Answer, Endpoint, ModelCall
from replyqa.llm.errors import ModelError, bad_output
from replyqa.llm.health import health_of
from replyqa.llm.reading import read_vectors

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable

Result = TypeVar("Result")

# The smallest limit among the common providers (Qwen's).
EMBEDDING_BATCH = 10


def structured(
    endpoint: Endpoint,
    schema: Mapping[str, Any],
    *,
    accept: Callable[[dict[str, Any]], Result],
    calls: list[ModelCall] | None = None,
    cancel: Future[None] | None = None,
) -> "Runnable[Any, Result]":
    """A runnable from a prompt value, or a list of messages, to `accept(the model's JSON object)`.

    `schema` is a JSON Schema with a title. Providers do not always enforce it, so `accept` must check the object
    and raise ValueError if it is unusable. Every attempt is appended to `calls`.
    """
    from replyqa.llm.ladder import Ladder

    return Ladder(endpoint, schema, accept, calls, cancel)


def chat(
    endpoint: Endpoint,
    messages: Sequence[Mapping[str, Any]],
    *,
    tools: Sequence[Mapping[str, Any]] | None = None,
    options: Mapping[str, Any] | None = None,
    calls: list[ModelCall] | None = None,
    cancel: Future[None] | None = None,
) -> Answer:
    """One completion, with everything in the Chat Completions shape. The model is the endpoint's; nothing streams."""
    from replyqa.llm.payloads import chat_body
    from replyqa.llm.session import Session, with_backups

    def ask(session: Session) -> Answer:
        try:
            body = chat_body(session.endpoint, messages, tools, options or {})
        except (ValueError, TypeError, KeyError, AttributeError, NotImplementedError):
            raise ModelError("bad_request", "The messages cannot be put in the form of the Responses API.") from None
        return session.complete("chat", body, _said_something)

    return with_backups(endpoint, ask, calls, cancel)


def embed(
    endpoint: Endpoint,
    texts: Sequence[str],
    *,
    calls: list[ModelCall] | None = None,
    cancel: Future[None] | None = None,
) -> list[list[float]]:
    """One vector a text, with a deadline for each batch. No backup is used: another model's vectors do not compare."""
    from replyqa.llm.session import Session

    if not endpoint.embedding_model:
        raise ModelError("bad_request", "The provider has no embedding model set.")
    embedder = replace(endpoint, model=endpoint.embedding_model)
    vectors: list[list[float]] = []
    for start in range(0, len(texts), EMBEDDING_BATCH):
        batch = [text or " " for text in texts[start : start + EMBEDDING_BATCH]]  # providers refuse an empty text
        session = Session(embedder, health_of(embedder), calls, cancel)
        with session.attempt("embedding") as call:
            body = session.post(
                "/embeddings", {"model": embedder.model, "input": batch, "encoding_format": "float"}, call
            )
            vectors += read_vectors(body, len(batch))
    return vectors


def warm_up() -> None:
    """Load the libraries now, so that the first customer does not wait for them. Nothing is sent."""
    from langchain_core.prompts import ChatPromptTemplate

    from replyqa.llm.ladder import Ladder
    from replyqa.llm.payloads import structured_body

    ladder = Ladder(Endpoint("", model="any"), {"title": "WarmUp", "type": "object", "properties": {}}, dict)
    prompt = ChatPromptTemplate([("human", "Hello")]).format_prompt()
    for method in OUTPUT_METHODS:
        structured_body(ladder.endpoint, ladder.schema_json, method, prompt)


def _said_something(answer: Answer) -> Answer:
    if not answer.text and not answer.tool_calls:
        raise bad_output("The model gave no answer beyond its reasoning. Raise its token limit in the extra body.")
    return answer
