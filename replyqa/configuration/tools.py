"""An agent's tools, as a part of its document. Secret headers are read from the environment, and never written."""

import json
import os
from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from replyqa.agents.models import Agent
from replyqa.core.validation import StrictSerializer
from replyqa.tools.headers import headers_seal
from replyqa.tools.models import Tool
from replyqa.tools.validators import storable_json, validate_address, validate_parameters


class Parameters(serializers.JSONField):
    """A table, or JSON as text: TOML can't spell the null that a schema may hold."""

    def to_internal_value(self, data: Any) -> Any:
        try:
            return storable_json(data if isinstance(data, str) else json.dumps(data))
        except (TypeError, ValueError):
            self.fail("invalid")

    def to_representation(self, value: Any) -> Any:
        return json.dumps(value, ensure_ascii=False, sort_keys=True) if _holds_null(value) else value


class ToolDocument(StrictSerializer, serializers.ModelSerializer[Tool]):
    parameters = Parameters(required=False, validators=[validate_parameters])
    headers_env = serializers.DictField(child=serializers.CharField(), required=False, write_only=True)

    class Meta:
        model = Tool
        exclude = ["id", "agent", "sealed_headers"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        try:
            validate_address(attrs["url"], attrs.get("parameters", {}))
        except ValidationError as error:
            raise serializers.ValidationError({"url": error.messages}) from None
        if attrs.get("needs_approval") and not attrs.get("action"):
            raise serializers.ValidationError({"needs_approval": "Only an action can wait for approval."})
        if "headers_env" in attrs:
            attrs["sealed_headers"] = _sealed(attrs.pop("headers_env"), attrs["url"])
        return attrs


def tools_replace(*, agent: Agent, documents: Sequence[dict[str, Any]]) -> None:
    """Each document describes its tool whole, but a tool that stays keeps its secret headers and its calls."""
    present = {tool.name: tool for tool in agent.tools.all()}
    for document in documents:
        before = present.pop(document["name"], None)
        kept = {"pk": before.pk, "sealed_headers": before.sealed_headers} if before else {}
        Tool(agent=agent, **kept | document).save()
    agent.tools.filter(name__in=present).delete()


def _sealed(variables: dict[str, str], url: str) -> str:
    try:
        return headers_seal({name: os.environ[variable].strip() for name, variable in variables.items()}, url=url)
    except KeyError:
        # The name is not echoed: it may be the secret itself, pasted by mistake.
        raise serializers.ValidationError({"headers_env": "No environment variable of that name is set."}) from None
    except ValidationError as error:
        raise serializers.ValidationError({"headers_env": error.messages}) from None


def _holds_null(node: Any) -> bool:
    inner = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    return node is None or any(map(_holds_null, inner))
