"""Fields that several requests share."""

from typing import Any

from rest_framework import serializers

from replyqa.core.limits import EXTERNAL_ID, MESSAGE_CHARACTERS


class ExternalId(serializers.RegexField):
    """A bot's own id for a conversation or a contact."""

    def __init__(self, **options: Any) -> None:
        problem = "An id is 1 to 128 letters, digits and _ - . : @"
        super().__init__(f"^{EXTERNAL_ID}$", error_messages={"invalid": problem}, **options)


class Text(serializers.CharField):
    """Somebody's words, kept exactly."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=MESSAGE_CHARACTERS, trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if not data.strip() and not self.allow_blank:
            self.fail("blank")
        return data


class Code(serializers.CharField):
    """A stored code, where the empty string means none."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: str) -> Any:
        return value or None
