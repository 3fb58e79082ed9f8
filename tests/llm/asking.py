"""A small structured call, shared by these tests."""

import pytest

from replyqa import llm

SCHEMA = {
    "title": "Reply",
    "description": "The reply.",
    "type": "object",
    "properties": {"text": {"type": "string"}},
    "required": ["text"],
    "additionalProperties": False,
}
HELLO = {"text": "你好"}
QUESTION = "Where is my parcel?"


def accept(answer):
    if not isinstance(answer.get("text"), str):
        raise ValueError("The text is missing.")
    return answer["text"]


def ask(endpoint, schema=SCHEMA, **options):
    prompt = [("system", "Be brief."), ("human", QUESTION)]
    return llm.structured(endpoint, schema, accept=accept, **options).invoke(prompt)


def failure(endpoint, **options):
    with pytest.raises(llm.ModelError) as raised:
        ask(endpoint, **options)
    return raised.value


def methods(server):
    return [request.method for request in server.requests]
