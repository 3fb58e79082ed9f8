"""Turning a serializer's complaints into one error that names the field."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from rest_framework import serializers
from rest_framework.settings import api_settings

from replyqa.core.errors import InvalidInput


class StrictSerializer(serializers.Serializer[Any]):
    """Refuses names that it doesn't know. In settings, a misspelt name that was ignored would switch a guard off."""

    def to_internal_value(self, data: Any) -> Any:
        for name in data if isinstance(data, Mapping) else ():
            if name not in self.fields:
                hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, list(self.fields), n=1))
                raise serializers.ValidationError({name: [f"There is no such setting.{hint}"]}, code="unknown_field")
        return super().to_internal_value(data)


def validated(serializer: serializers.BaseSerializer[Any]) -> Any:
    if not serializer.is_valid():
        raise first_problem(serializer.errors)
    return serializer.validated_data


def validated_by(serializer: serializers.Serializer[Any], data: Any) -> Any:
    """For a serializer that requests share, because building its fields costs several times more than using them."""
    try:
        return serializer.run_validation(data)
    except serializers.ValidationError as error:
        raise first_problem(error.detail) from None


def first_problem(errors: Any) -> InvalidInput:
    field, message = next(_problems(errors, ""))
    return InvalidInput(str(message), field=field or None, code=getattr(message, "code", None) or "invalid")


def _problems(errors: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(errors, str):
        yield path, errors
        return
    for key, inner in errors.items() if isinstance(errors, Mapping) else enumerate(errors):
        if key == api_settings.NON_FIELD_ERRORS_KEY or (isinstance(key, int) and isinstance(inner, str)):
            yield from _problems(inner, path)
        else:
            yield from _problems(inner, f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".lstrip("."))
