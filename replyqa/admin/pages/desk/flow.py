"""Working through the queue: the filter that travels from screen to screen, skipping, claims and going on."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.admin.access import DECIDERS, has_role, scoped, user_of
from replyqa.admin.pages.desk.inputs import IdField
from replyqa.conversations.models import Alert, Priority
from replyqa.review.models import Draft, HoldReason
from replyqa.review.queue import CLAIM_LASTS, Item, Queue, item_claim, key_of, queue_next

SKIPPED = "desk_skipped"
REASONS = [("", _("Any reason")), ("alert", _("Alerts")), ("draft", _("Drafts")), *HoldReason.choices]


class QueueFilter(forms.Form):
    agent = IdField(required=False)
    priority = forms.TypedChoiceField(required=False, choices=Priority.choices, coerce=int, empty_value=None)
    reason = forms.ChoiceField(required=False, choices=REASONS)
    overdue = forms.TypedChoiceField(required=False, choices=[("1", "1")], coerce=int, empty_value=None)


def filter_of(request: HttpRequest) -> dict[str, Any]:
    """The parts of the filter that are set and make sense."""
    form = QueueFilter(request.GET)
    form.full_clean()
    return {name: value for name, value in form.cleaned_data.items() if value not in (None, "")}


def filter_query(request: HttpRequest) -> str:
    chosen = filter_of(request)
    return f"?{urlencode(chosen)}" if chosen else ""


def whole_queue(request: HttpRequest) -> Queue:
    return Queue.of(scoped(request, Draft.objects.all()), scoped(request, Alert.objects.all()))


def queue_counts(request: HttpRequest) -> dict[str, int]:
    """Counted once for the page and the sidebar."""
    if "queue_counts" not in vars(request):
        vars(request)["queue_counts"] = whole_queue(request).counts()
    counts: dict[str, int] = vars(request)["queue_counts"]
    return counts


def is_refresh(request: HttpRequest) -> bool:
    """Whether an open page is asking for those of its parts that change by themselves."""
    return request.method == "GET" and "refresh" in request.GET


def to_item(request: HttpRequest, item: Item) -> HttpResponseRedirect:
    return HttpResponseRedirect(reverse(f"desk_{key_of(item)[0]}", args=[item.pk]) + filter_query(request))


def to_queue(request: HttpRequest) -> HttpResponseRedirect:
    return redirect(reverse("desk_queue") + filter_query(request))


def go_on(request: HttpRequest) -> HttpResponseRedirect:
    queue = whole_queue(request).narrowed(**filter_of(request))
    if item := queue_next(queue=queue, user=user_of(request), skipped=request.session.get(SKIPPED, ())):
        return to_item(request, item)
    if queue.count():
        messages.info(request, gettext("What is left was skipped, is with a colleague or is being written again."))
    return to_queue(request)


def skip(request: HttpRequest, item: Item) -> HttpResponseRedirect:
    """Leave it for a colleague. It is offered again once the reviewer has been back to the queue."""
    request.session[SKIPPED] = [*request.session.get(SKIPPED, ()), key_of(item)]
    return go_on(request)


def claim_on_sight(request: HttpRequest, item: Item) -> None:
    """Opening an item claims it. An open page keeps the claim only while somebody is using it."""
    if item.decided_at or not has_role(request, DECIDERS) or request.GET.get("refresh") == "idle":
        return
    user = user_of(request)
    running_out = item.claimed_until is None or item.claimed_until - timezone.now() < CLAIM_LASTS * 0.75
    if item.claimant in (None, user) and running_out and not item_claim(item=item, user=user):
        item.refresh_from_db()
