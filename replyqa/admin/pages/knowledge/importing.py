from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import ADMINISTRATORS, page, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.knowledge.forms import AgentForm
from replyqa.admin.pages.knowledge.tables import entries_address
from replyqa.core.errors import ServiceError
from replyqa.core.limits import UPLOAD_BYTES
from replyqa.knowledge.expiry import expiry_of
from replyqa.knowledge.models import NAME_CHARACTERS, Source
from replyqa.knowledge.reading import SUFFIXES, Options
from replyqa.knowledge.services import source_import

ENCODINGS = ("UTF-8", "GB18030", "Big5", "UTF-16", "Windows-1252")


class ImportForm(AgentForm):
    file = forms.FileField(
        label=_("File"),
        widget=forms.FileInput({"accept": ",".join(SUFFIXES)}),
        help_text=_("Markdown, text, CSV or xlsx. Each row of a table becomes a record of its own."),
    )
    name = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=NAME_CHARACTERS,
        help_text=_("The file's name if empty. A source that has this name already is replaced."),
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"),
        choices=[(name, name) for name in ENCODINGS],
        help_text=_("Excel on Chinese Windows saves CSV as GB18030. An xlsx file needs none."),
    )
    expires = forms.DateField(
        label=_("Last day"),
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text=_("Optional. After this day, in the agent's time zone, the entries are no longer evidence."),
    )
    expires_column = forms.CharField(
        label=_("Column with each row's last day"), required=False, max_length=NAME_CHARACTERS, help_text=_("Optional.")
    )
    header_row = forms.IntegerField(
        label=_("Header row"), required=False, min_value=1, help_text=_("Only if it is not found by itself.")
    )
    decimal_mark = forms.ChoiceField(
        label=_("Decimal mark"),
        required=False,
        choices=[("", _("As the file shows")), ("point", _("Point: 1,299.50")), ("comma", _("Comma: 1.299,50"))],
    )


@page(ADMINISTRATORS)
def show(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request)
    if form.is_valid():
        try:
            source = _import(request, form.cleaned_data)
        except ServiceError as refusal:
            form.add_error(refusal.field, refusal.message)
        else:
            count = source.entries.count()
            done = ngettext("%(name)s now has %(count)d entry.", "%(name)s now has %(count)d entries.", count)
            messages.success(request, done % {"name": source.name, "count": count})
            return redirect(entries_address(source))
    return render_page(request, "knowledge/import.html", {"title": gettext("Import knowledge"), "form": form})


def _import(request: HttpRequest, given: dict[str, Any]) -> Source:
    return source_import(
        agent=given["agent"],
        filename=given["file"].name,
        content=given["file"].read(UPLOAD_BYTES + 1),
        actor=user_of(request).actor,
        name=given["name"],
        options=Options(given["encoding"], given["header_row"], given["decimal_mark"]),
        expires_at=expiry_of(str(given["expires"]), given["agent"].time_zone),
        expires_column=given["expires_column"],
    )
