from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import ADMINISTRATORS, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.channels.setting_up import EVENTS, DestinationForm, delete_run, form_page, test_run
from replyqa.channels.notices.destinations import DESTINATIONS, notifier_of
from replyqa.channels.services import destination_save
from replyqa.delivery.models import Destination, Notice


def _destinations(request: HttpRequest) -> QuerySet[Destination]:
    return scoped(request, Destination.objects.select_related("agent"))


def stuck(request: HttpRequest) -> int:
    return scoped(request, Notice.objects.filter(status__in=Notice.STUCK)).count()


@page(ADMINISTRATORS)
def listing(request: HttpRequest) -> HttpResponse:
    counted = _destinations(request).annotate(stuck=Count("notices", filter=Q(notices__status__in=Notice.STUCK)))
    context = {
        "title": _("Alert destinations"),
        "kinds": [(kind, notifier.label) for kind, notifier in DESTINATIONS.items()],
        "notifiers": [notifier_of(destination) for destination in counted.order_by("agent", "pk")],
        "stuck": stuck(request),
    }
    return render_page(request, "channels/destinations.html", context)


@page(ADMINISTRATORS)
def add(request: HttpRequest, kind: str) -> HttpResponse:
    if kind not in DESTINATIONS:
        raise Http404
    return _form(request, Destination(kind=kind, name=str(DESTINATIONS[kind].label), events=list(dict(EVENTS))))


@page(ADMINISTRATORS)
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    return _form(request, get_object_or_404(_destinations(request), pk=pk))


def _form(request: HttpRequest, destination: Destination) -> HttpResponse:
    notifier, actor = notifier_of(destination), user_of(request).actor
    options = notifier.options(request.POST or None, connection=destination)
    return form_page(
        request,
        DestinationForm(request, destination),
        options,
        lambda changed: destination_save(destination=destination, options=options, actor=actor, changed=changed),
        area="destination",
        title=f"{destination.agent.name}: {destination.name}" if destination.pk else notifier.label,
        notifier=notifier,
        no_mail_server=destination.kind == "email" and not settings.REPLYQA_EMAIL_ENABLED,
    )


@page(ADMINISTRATORS)
@require_POST
def test(request: HttpRequest, pk: int) -> HttpResponse:
    test_run(request, notifier_of(get_object_or_404(_destinations(request), pk=pk)).test)
    return redirect("destination_edit", pk)


@page(ADMINISTRATORS)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    return delete_run(request, get_object_or_404(_destinations(request), pk=pk), "destination")
