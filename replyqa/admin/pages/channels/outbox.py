"""Deliveries and notices: their attempts, and a person's decision on those that are stuck."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from replyqa.admin.access import DECIDERS, page, scoped, user_of
from replyqa.admin.base import ReadOnlyAdmin, render_page
from replyqa.admin.customer_text import customer_text
from replyqa.core.errors import ServiceError
from replyqa.delivery.attempts import Item
from replyqa.delivery.models import Delivery, Notice, Sendable
from replyqa.delivery.settling import delivery_abandon, delivery_confirm, delivery_retry

TONES: dict[str, str] = {
    Sendable.Status.DELIVERED: "good",
    Sendable.Status.FAILED: "bad",
    Sendable.Status.UNKNOWN: "warn",
}
DECISIONS = {
    "retry": (delivery_retry, _("It will be sent again.")),
    "confirm": (delivery_confirm, _("Marked as delivered.")),
    "abandon": (delivery_abandon, _("It will not be sent.")),
}


def stuck(request: HttpRequest) -> int:
    return scoped(request, Delivery.objects.filter(status__in=Delivery.STUCK)).count()


class StuckFilter(admin.SimpleListFilter):
    title = _("needs a person")
    parameter_name = "stuck"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("1", gettext("Yes"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(status__in=Sendable.STUCK) if self.value() else queryset


class SendableAdmin(ReadOnlyAdmin):
    view_roles = DECIDERS
    ordering = ["-pk"]
    list_before_template: Any = "channels/stuck_banner.html"

    @admin.display(description=_("status"))
    def state(self, item: Item) -> str:
        return format_html('<span class="rq-badge {}">{}</span>', TONES.get(item.status, ""), item.get_status_display())

    @admin.display(description=_("cause"))
    def reason(self, item: Item) -> str:
        return item.why

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        count = self.get_queryset(request).filter(status__in=Sendable.STUCK).count()
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural), "stuck": count})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if request.method == "POST" or not self.has_view_permission(request):
            raise PermissionDenied
        item = self.get_object(request, object_id)
        if item is None:
            raise Http404
        context = {
            "title": item.get_purpose_display() if isinstance(item, Delivery) else item.get_kind_display(),
            "item": item,
            "state": self.state(item),
            "decide": f"{self.opts.model_name}_decide",
            "overtaken": isinstance(item, Delivery) and _is_overtaken(item),
        }
        return render_page(request, "channels/delivery.html", context)


def _is_overtaken(delivery: Delivery) -> bool:
    return delivery.conversation.messages.filter(pk__gt=delivery.message_id, withdrawn=False).exists()


@admin.register(Delivery)
class DeliveryAdmin(SendableAdmin):
    list_display = ["created_at", "state", "words", "conversation", "channel", "reason"]
    list_filter = [StuckFilter, "status", "purpose", "agent"]
    list_select_related = ["message", "conversation", "channel"]
    search_fields = ["conversation__external_id__exact"]
    empty_text = _("Every text that goes to a customer is listed here, with each attempt to deliver it.")

    @admin.display(description=_("text"))
    def words(self, delivery: Delivery) -> str:
        return customer_text(delivery.message.text, limit=60)


@admin.register(Notice)
class NoticeAdmin(SendableAdmin):
    list_display = ["created_at", "state", "kind", "destination", "conversation", "reason"]
    list_filter = [StuckFilter, "status", "kind", "agent"]
    list_select_related = ["destination", "conversation"]
    empty_text = _("Alerts, events, private notes and transfers are listed here once there are some.")


@page(DECIDERS)
@require_POST
def decide_delivery(request: HttpRequest, pk: int) -> HttpResponse:
    return _decide(request, get_object_or_404(scoped(request, Delivery.objects.all()), pk=pk))


@page(DECIDERS)
@require_POST
def decide_notice(request: HttpRequest, pk: int) -> HttpResponse:
    return _decide(request, get_object_or_404(scoped(request, Notice.objects.all()), pk=pk))


def _decide(request: HttpRequest, item: Item) -> HttpResponse:
    try:
        (service, done), seen_round = DECISIONS[request.POST["decision"]], int(request.POST["round"])
    except (KeyError, ValueError):
        return HttpResponseBadRequest()
    try:
        service(item=item, seen_round=seen_round, actor=user_of(request).actor)
        messages.success(request, done)
    except ServiceError as error:
        messages.error(request, error.message)
    return redirect(f"admin:delivery_{item._meta.model_name}_change", item.pk)
