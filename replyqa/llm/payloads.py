"""Request bodies, built by langchain-openai, which knows both wire APIs and each OpenAI model's quirks.

Its chains are not run. Their parsers raise on answers that `reading` can use, and their callbacks cost several
milliseconds a call and would send customers' text to LangSmith if the environment asked for it.
"""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import convert_to_openai_messages
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from replyqa.llm.endpoint import Endpoint

Json = dict[str, Any]

# The chat options that the Responses API has a counterpart for. It refuses the others.
RESPONSES_OPTIONS = frozenset(
    {"max_completion_tokens", "max_tokens", "metadata", "parallel_tool_calls", "prompt_cache_key", "reasoning_effort"}
    | {"response_format", "safety_identifier", "temperature", "tool_choice", "top_p", "user", "verbosity"}
)


class RequestBuilder(ChatOpenAI):
    def body(self, messages: Any, **options: Any) -> Json:
        return self._get_request_payload(messages, **options)


def structured_body(endpoint: Endpoint, schema_json: str, method: str, prompt: LanguageModelInput) -> Json:
    settings = (endpoint.model, endpoint.wire_api, endpoint.reasoning_effort, endpoint.temperature)
    messages = _messages(prompt)
    if method == "json_mode":
        messages = _with_schema(messages, schema_json)
    if endpoint.wire_api == "responses":
        return _body(settings, schema_json, method, messages)
    body = _chat_frame(settings, schema_json, method)
    system = {"role": body["messages"][0]["role"]}
    return body | {"messages": [one | system if one["role"] == "system" else one for one in messages]}


def _body(settings: tuple[Any, ...], schema_json: str, method: str, messages: list[Json]) -> Json:
    # Parsed anew for each call, because building a request edits these in place.
    return _builder(*settings).body(messages, **json.loads(_method_options(schema_json, method)))


@lru_cache(maxsize=256)
def _chat_frame(settings: tuple[Any, ...], schema_json: str, method: str) -> Json:
    """Such requests differ only in their messages, which go as they are but for the model's name for "system"."""
    return _body(settings, schema_json, method, [{"role": "system", "content": ""}])


def chat_body(
    endpoint: Endpoint,
    messages: Sequence[Mapping[str, Any]],
    tools: Sequence[Mapping[str, Any]] | None,
    options: Mapping[str, Any],
) -> Json:
    offered = {"tools": list(tools)} if tools else {}
    if endpoint.wire_api == "responses":
        builder = _builder(endpoint.model, endpoint.wire_api, endpoint.reasoning_effort, endpoint.temperature)
        known = {name: value for name, value in options.items() if name in RESPONSES_OPTIONS and value is not None}
        return builder.body(list(messages), **json.loads(json.dumps(known | offered)))
    settings = {"temperature": endpoint.temperature, "reasoning_effort": endpoint.reasoning_effort or None}
    defaults = {name: value for name, value in settings.items() if value is not None}
    return {**defaults, **options, **offered, "messages": list(messages)}


@lru_cache(maxsize=256)
def _builder(model: str, wire_api: str, reasoning_effort: str, temperature: float | None) -> RequestBuilder:
    return RequestBuilder(
        model=model,
        temperature=temperature,
        reasoning_effort=reasoning_effort or None,
        use_responses_api=wire_api == "responses",
        store=False if wire_api == "responses" else None,
        # It sends nothing. Placeholders keep it from building clients out of the environment.
        api_key=SecretStr("unused"),
        client=object(),
        async_client=object(),
        openai_proxy=None,
        output_version=None,
    )


@lru_cache(maxsize=256)
def _method_options(schema_json: str, method: str) -> str:
    """What `with_structured_output` binds to a request for this method."""
    schema = json.loads(schema_json)
    strict = _fits_strict_mode(schema) if method == "json_schema" else None
    chain: Any = _builder("any", "chat_completions", "", None).with_structured_output(
        schema,
        method=method,  # type: ignore[arg-type]
        strict=strict,
    )
    bound = chain.first.kwargs
    return json.dumps({name: bound[name] for name in ("tools", "tool_choice", "response_format") if name in bound})


def _fits_strict_mode(node: Any) -> bool:
    """OpenAI enforces a schema only if every object in it is closed and requires all its properties."""
    if isinstance(node, list):
        return all(map(_fits_strict_mode, node))
    if not isinstance(node, dict):
        return True
    if node.get("type") == "object" and (
        node.get("additionalProperties") is not False
        or set(node.get("required", ())) != set(node.get("properties", ()))
    ):
        return False
    return _fits_strict_mode(list(node.values()))


def _messages(prompt: Any) -> list[Json]:
    if isinstance(prompt, list) and all(map(_is_plain, prompt)):
        return prompt  # Converting dozens of these there and back would change nothing.
    return convert_to_openai_messages([prompt] if isinstance(prompt, str) else prompt)


def _is_plain(message: Any) -> bool:
    return isinstance(message, dict) and len(message) == 2 and message.get("role") in ("system", "user", "assistant")


def _with_schema(messages: list[Json], schema_json: str) -> list[Json]:
    """JSON mode sends no schema, so the prompt must. Some chat templates allow only one system message."""
    instruction = f"Answer with one JSON object and nothing else. It must follow this JSON Schema:\n{schema_json}"
    if messages and messages[0]["role"] == "system":
        return [{"role": "system", "content": f"{messages[0]['content']}\n\n{instruction}"}, *messages[1:]]
    return [{"role": "system", "content": instruction}, *messages]
