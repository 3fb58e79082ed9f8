"""Promises that people took on, by when they are due."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from replyqa.admin.access import DECIDERS, EVERYONE, has_role, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.desk.queue import PAGE_SIZE
from replyqa.conversations.models import OpenItem
from replyqa.conversations.services import open_item_close


def _items(request: HttpRequest) -> QuerySet[OpenItem]:
    items = OpenItem.objects.select_related("conversation__agent", "conversation__contact")
    return scoped(request, items, "conversation__agent")


@page(EVERYONE)
def show(request: HttpRequest) -> HttpResponse:
    taken_on, now = _items(request).filter(due_at__isnull=False), timezone.now()
    waiting = taken_on.filter(closed_at=None).order_by("due_at", "pk")
    tabs = {
        "open": (_("Open"), waiting),
        "mine": (_("Mine"), waiting.filter(taken_on_by=user_of(request).username)),
        "overdue": (_("Overdue"), waiting.filter(due_at__lt=now)),
        "done": (_("Done"), taken_on.exclude(closed_at=None).order_by("-closed_at", "-pk")),
    }
    shown = request.GET["show"] if request.GET.get("show") in tabs else "open"
    context = {
        "title": _("Follow-ups"),
        "tabs": [(name, label) for name, (label, _rows) in tabs.items()],
        "shown": shown,
        "page": Paginator(tabs[shown][1], PAGE_SIZE).get_page(request.GET.get("page")),
        "may_decide": has_role(request, DECIDERS),
    }
    return render_page(request, "desk/follow_ups.html", context)


@page(DECIDERS)
def close(request: HttpRequest, pk: int) -> HttpResponse:
    item = get_object_or_404(_items(request), pk=pk)
    if request.method == "POST":
        open_item_close(item=item, actor=user_of(request).actor)
        messages.success(request, _("Marked as done."))
    if "in_conversation" in request.POST:
        return redirect("desk_conversation", item.conversation_id)
    return redirect(f"{reverse('desk_follow_ups')}?{request.GET.urlencode()}".rstrip("?"))
