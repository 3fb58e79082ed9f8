"""What the pages of a channel and of an alert destination share."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import scoped, user_of
from replyqa.admin.base import render_page
from replyqa.agents.models import Agent
from replyqa.channels.options import Options, Words
from replyqa.channels.services import connection_delete
from replyqa.core.db import connection_release
from replyqa.core.errors import ServiceError
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Channel, Connection, Destination, Notice

EVENTS = [(kind.value, kind.label) for kind in Notice.Kind if kind not in (Notice.Kind.NOTE, Notice.Kind.HAND_OVER)]


class ConnectionForm(forms.ModelForm):  # type: ignore[type-arg]
    agent = forms.ModelChoiceField(Agent.objects.none(), label=_("Agent"), empty_label=None)

    def __init__(self, request: HttpRequest, connection: Connection) -> None:
        super().__init__(request.POST or None, instance=connection)
        self.fields["agent"].queryset = scoped(request, Agent.objects.order_by("pk"), "pk")  # type: ignore[attr-defined]
        self.fields["agent"].disabled = connection.pk is not None


class ChannelForm(ConnectionForm):
    allow_list = Words(label=_("Allow-list"), required=False, help_text=_("Senders' ids, one a line."))

    class Meta:
        model = Channel
        fields = ["agent", "name", "enabled", "allow_list_on", "allow_list", "private_only", "max_characters"]

    def __init__(self, request: HttpRequest, connection: Channel) -> None:
        super().__init__(request, connection)
        if connection.kind == Channel.API:
            del self.fields["name"], self.fields["enabled"]


class DestinationForm(ConnectionForm):
    events = forms.MultipleChoiceField(label=_("Events"), choices=EVENTS, widget=forms.CheckboxSelectMultiple)

    class Meta:
        model = Destination
        fields = ["agent", "name", "enabled", "events"]


def form_page(
    request: HttpRequest, form: ConnectionForm, options: Options, save: Callable[[Sequence[str]], Any], **context: Any
) -> HttpResponse:
    """`save` gets the names of the changed fields. The context's `area` leads the names of the template and routes."""
    area = context["area"]
    if form.is_bound and all([form.is_valid(), options.is_valid()]):
        saved = save([*form.changed_data, *options.changed_data])
        if options.shown_once:
            # In this answer alone: a message would put it in a cookie or the session.
            shown = {"title": gettext("Signing secret"), "secret": options.shown_once, "connection": saved}
            return render_page(request, "channels/secret.html", shown | {"edit": f"{area}_edit"})
        messages.success(request, gettext("Saved."))
        return redirect(f"{area}_edit", saved.pk)
    for field in (*form.fields.values(), *options.fields.values()):
        if not isinstance(field, forms.BooleanField | forms.MultipleChoiceField):
            field.widget.attrs["class"] = "rq-input"
    shared = {"form": form, "options": options, "connection": form.instance, "public_url": settings.REPLYQA_PUBLIC_URL}
    return render_page(request, f"channels/{area}.html", shared | context)


def test_run(request: HttpRequest, test: Callable[[], str]) -> None:
    connection_release()
    try:
        messages.success(request, test())
    except SendError as error:
        messages.error(request, error.why)
    except ServiceError as error:
        messages.error(request, error.message)


def delete_run(request: HttpRequest, connection: Connection, area: str) -> HttpResponse:
    try:
        connection_delete(connection=connection, actor=user_of(request).actor)
    except ServiceError as error:
        messages.error(request, error.message)
        return redirect(f"{area}_edit", connection.pk)
    messages.success(request, gettext("Deleted."))
    return redirect(f"{area}_list")
