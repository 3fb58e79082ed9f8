"""Request bodies: JSON, within the stated limits, holding only what a database can store."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from replyqa.core.errors import InvalidInput
from replyqa.core.limits import JSON_DEPTH

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
TOO_DEEP = f"JSON may be nested at most {JSON_DEPTH} levels deep."


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        try:
            body = json.loads(stream.read().decode("utf-8-sig"))
        except RecursionError:
            raise InvalidInput(TOO_DEEP, code="too_deep") from None
        except ValueError as error:
            raise InvalidInput(f"The body is not valid JSON in UTF-8: {error}.", code="parse_error") from None
        if not isinstance(body, dict):
            raise InvalidInput("The body must be a JSON object.", code="parse_error")
        check_storable(body)
        return body


def check_storable(value: Any, path: tuple[str | int, ...] = ()) -> None:
    if isinstance(value, str):
        if UNSTORABLE.search(value):
            raise InvalidInput("Text can't hold a NUL character or half a surrogate pair.", field=_spelt(path))
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise InvalidInput("A number must be finite.", field=_spelt(path))
    elif isinstance(value, dict | list):
        if len(path) >= JSON_DEPTH:
            raise InvalidInput(TOO_DEEP, field=_spelt(path[:1]), code="too_deep")
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            check_storable(key, path)
            check_storable(inner, (*path, key))


def _spelt(path: tuple[str | int, ...]) -> str | None:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".") or None


class AlwaysJSON(BaseContentNegotiation):
    """There is one format, so a missing or careless Content-Type or Accept header (curl -d) does no harm."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser:
        return next(iter(parsers))

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
