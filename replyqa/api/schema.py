"""What every operation's OpenAPI description has in common: the key, the roles and the errors."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction
from rest_framework import serializers

ERRORS = {
    "400": "The input is malformed, or past a limit.",
    "401": "The key is missing, unknown or revoked.",
    "403": "The key's role may not do this.",
    "404": "No such thing belongs to the key's agent.",
    "429": "The key is over its rate limit. Wait for Retry-After seconds.",
}
ERRORS_OF_WRITES = {
    "409": "Somebody else got there first.",
    "413": "The request is too large.",
    "422": "The request was understood and refused.",
}


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="Stable: programs may act on it.")
    message = serializers.CharField()
    field = serializers.CharField(allow_null=True, help_text="The field at fault, such as evidence[0].kind.")
    details = serializers.DictField(required=False)


class ErrorSerializer(serializers.Serializer[Any]):
    error = ProblemSerializer()


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "replyqa.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class SchemaWithErrors(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        roles = ", ".join(getattr(self.view, "roles", ()))
        return f"{super().get_description()}\n\nRoles: {roles}.".strip() if roles else super().get_description()

    def _get_response_bodies(self, direction: Direction = "response") -> dict[str, Any]:
        responses: dict[str, Any] = super()._get_response_bodies(direction)
        if not getattr(self.view, "roles", ()):
            return responses
        error: Any = self._get_response_for_code(ErrorSerializer, "400")  # type: ignore[no-untyped-call]
        codes = ERRORS if self.method == "GET" else ERRORS | ERRORS_OF_WRITES
        return {code: error | {"description": meaning} for code, meaning in codes.items()} | responses
