"""The queue's page."""

import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from replyqa.admin.access import DECIDERS, EVERYONE, has_role, page, scoped, user_of
from replyqa.admin.base import render_page
from replyqa.admin.pages.desk import flow
from replyqa.admin.pages.desk.markup import findings_of
from replyqa.agents.models import Agent
from replyqa.conversations.models import Priority
from replyqa.review.models import Draft
from replyqa.review.queue import Item, drafts_approve_passing, key_of

PAGE_SIZE = 25
SELECTION = re.compile(r"(\d{1,18})\.(\d{1,9})")  # A draft's id, and the revision that was listed.


def badge(request: HttpRequest) -> int:
    return flow.queue_counts(request)["waiting"]


@page(EVERYONE)
def show(request: HttpRequest) -> HttpResponse:
    chosen, whole = flow.filter_of(request), flow.whole_queue(request)
    # The tabs count within the agent and reason that were chosen.
    within = {name: chosen[name] for name in ("agent", "reason") if name in chosen}
    counts = whole.narrowed(**within).counts() if within else flow.queue_counts(request)
    items = Paginator(whole.narrowed(**chosen), PAGE_SIZE).get_page(request.GET.get("page"))  # type: ignore[var-annotated, arg-type]
    context = {
        "title": _("Queue"),
        "page": items,
        "rows": [row_of(item) for item in items],
        "chosen": chosen,
        "tab_counts": counts,
        "tabs": [(priority, counts[priority.name.lower()]) for priority in Priority],
        "counts": flow.queue_counts(request),
        "refresh_url": request.get_full_path(),
        "filter_query": flow.filter_query(request),
        "may_decide": has_role(request, DECIDERS),
    }
    if flow.is_refresh(request):
        return render(request, "desk/parts/queue_live.html", context)
    request.session.pop(flow.SKIPPED, None)
    return render_page(
        request, "desk/queue.html", context | {"agents": agent_choices(request), "reasons": flow.REASONS}
    )


def agent_choices(request: HttpRequest) -> list[tuple[int, str]]:
    return list(scoped(request, Agent.objects.order_by("name"), "pk").values_list("pk", "name"))


def row_of(item: Item) -> dict[str, object]:
    findings = findings_of(item.audit.verdict) if isinstance(item, Draft) and item.audit else []
    kind = key_of(item)[0]
    return {"item": item, kind: item, "url_name": f"desk_{kind}", "findings": findings}


@page(DECIDERS)
def start(request: HttpRequest) -> HttpResponse:
    return flow.go_on(request) if request.method == "POST" else flow.to_queue(request)


@page(DECIDERS)
def approve_selected(request: HttpRequest) -> HttpResponse:
    selected = filter(None, map(SELECTION.fullmatch, request.POST.getlist("draft")))
    revisions = {int(found[1]): int(found[2]) for found in selected}
    approved = drafts_approve_passing(queue=flow.whole_queue(request), revisions=revisions, user=user_of(request))
    if approved:
        messages.success(request, ngettext("Approved %d draft.", "Approved %d drafts.", approved) % approved)
    if left := len(revisions) - approved:
        problem = ngettext(
            "%d draft was not sent: it changed, was decided or claimed meanwhile, or needs a look of its own.",
            "%d drafts were not sent: they changed, were decided or claimed meanwhile, or need a look of their own.",
            left,
        )
        messages.warning(request, problem % left)
    if not revisions:
        messages.info(request, _("Tick the drafts to approve first."))
    return flow.to_queue(request)
