from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import EVERYONE, page
from replyqa.admin.base import render_page
from replyqa.admin.pages.knowledge.forms import AgentForm
from replyqa.core.limits import MESSAGE_CHARACTERS
from replyqa.knowledge.selectors import knowledge_search


class TryForm(AgentForm):
    message = forms.CharField(label=_("A customer's message"), max_length=MESSAGE_CHARACTERS)


@page(EVERYONE)
def show(request: HttpRequest) -> HttpResponse:
    form = TryForm(request)
    found = []
    if form.is_valid():
        found = knowledge_search(form.cleaned_data["agent"], queries=[form.cleaned_data["message"]])
    evidence = [{"title": item["name"], "lines": _lines(item["content"])} for item in found]
    context = {"title": gettext("Try a message"), "form": form, "evidence": evidence}
    return render_page(request, "knowledge/try.html", context)


def _lines(content: Any) -> list[str]:
    return [f"{column}: {value}" for column, value in content.items()] if isinstance(content, dict) else [content]
