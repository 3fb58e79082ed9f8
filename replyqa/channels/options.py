"""The settings of a kind of channel or destination, declared as a form. The set-up page draws it."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.agents.validators import validate_http_url
from replyqa.core.sealing import UnreadableSecret
from replyqa.delivery.models import Connection


class Secret(forms.CharField):
    """Stored sealed and never drawn. Left empty, it keeps its value."""

    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    default_validators = [RegexValidator(r"^[!-~]{1,500}$", _("Paste it again: it has a space or a stray character."))]


class Url(forms.CharField):
    def validate(self, value: str) -> None:
        super().validate(value)
        if value:
            validate_http_url(value)
            if "@" in urlsplit(value).netloc:
                raise ValidationError(gettext("Leave the user name and password out: this address is not kept secret."))


class Words(forms.Field):
    """A list of ids or addresses, typed one a line or between commas."""

    widget = forms.Textarea(attrs={"rows": 3})

    def __init__(self, *, each: Callable[[str], None] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.each = each

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return list(dict.fromkeys(re.findall(r"[^\s,;|，；、\x00]+", self.prepare_value(value) or "")))

    def validate(self, value: list[str]) -> None:
        super().validate(value)
        for word in value if self.each else ():
            try:
                self.each(word)  # type: ignore[misc]
            except ValidationError as error:
                raise ValidationError(f"{word}: {error.messages[0]}") from None


class Options(forms.Form):
    shown_once = ""  # A secret that `clean` made, which the operator must copy now.

    def __init__(self, data: Mapping[str, Any] | None = None, *, connection: Connection) -> None:
        super().__init__(data, initial=dict(connection.settings))
        self.stored: dict[str, str] = {}
        with suppress(UnreadableSecret):  # Then each must be entered again.
            self.stored = connection.secrets()
        for name in self.stored.keys() & self.fields.keys():
            self.fields[name].required = False
            self.fields[name].widget.attrs["placeholder"] = gettext("Saved. Leave it empty to keep it.")

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if not self._is_secret(name)}

    def secrets(self) -> dict[str, str]:
        entered = {name: value for name, value in self.cleaned_data.items() if value and self._is_secret(name)}
        return self.stored | entered

    def _is_secret(self, name: str) -> bool:
        return isinstance(self.fields[name], Secret)
