"""Reading what a page sent."""

from typing import Any

from django import forms
from django.http import HttpRequest, QueryDict

from replyqa.core.errors import InvalidInput


class IdField(forms.IntegerField):
    """A whole number that a database can compare."""

    def __init__(self, *, required: bool = True) -> None:
        super().__init__(required=required, min_value=0, max_value=2**63 - 1)


def posted(request: HttpRequest, form_class: type[forms.Form]) -> dict[str, Any]:
    form = form_class(request.POST)
    if not form.is_valid():
        name, problems = next(iter(form.errors.items()))
        raise InvalidInput(f"{form[name].label}: {problems[0]}", field=name)
    return form.cleaned_data


def number_in(data: QueryDict, name: str) -> int | None:
    try:
        return int(IdField().clean(data.get(name)))
    except forms.ValidationError:
        return None
