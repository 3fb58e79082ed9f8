"""Form fields that let people type plain text where a model stores something more exact."""

import json
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from replyqa.agents.validators import time_zones, validate_phrases, validate_time_zone
from replyqa.api.parsing import check_storable
from replyqa.core.errors import InvalidInput


class TextField(forms.CharField):
    """Browsers send CRLF. Stored as sent, a text would count as changed by every save."""

    widget = UnfoldAdminTextareaWidget(attrs={"rows": 5})

    def to_python(self, value: Any) -> Any:
        return super().to_python(value.replace("\r\n", "\n") if isinstance(value, str) else value)


class PhrasesField(TextField):
    """A list of phrases, one a line."""

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return list(dict.fromkeys(filter(None, map(str.strip, (value or "").splitlines()))))

    def run_validators(self, value: Any) -> None:
        super().run_validators("\n".join(value))


def time_zone_field(**kwargs: Any) -> forms.ChoiceField:
    unset = [] if kwargs.get("required", True) else [("", _("The same as my browser"))]
    choices = [*unset, *((name, name) for name in sorted(time_zones()))]
    return forms.ChoiceField(choices=choices, widget=UnfoldAdminSelectWidget, **kwargs)


def plain_formfield(field: Any) -> forms.Field | None:
    """The form field for a model's field, where one of the above suits it better than Django's."""
    options: dict[str, Any] = {
        "label": capfirst(field.verbose_name),
        "help_text": field.help_text,
        "required": not field.blank,
        "initial": field.get_default,
    }
    if validate_phrases in field.validators:
        options["help_text"] = " ".join([str(field.help_text), _("One a line.")]).strip()
        return PhrasesField(**options)
    if validate_time_zone in field.validators:
        return time_zone_field(**options)
    return None


def json_typed(text: str) -> Any:
    """JSON that a person typed, if a database can store it."""
    try:
        value = json.loads(text)
        check_storable(value)
    except json.JSONDecodeError as error:
        raise forms.ValidationError(
            _("This is not valid JSON: see line %(lineno)d, column %(colno)d.") % vars(error)
        ) from None
    except (InvalidInput, RecursionError, ValueError):
        problem = _("This JSON is nested too deeply, or holds a number or character that can't be stored.")
        raise forms.ValidationError(problem) from None
    return value
