"""What the draft, alert and conversation screens have in common."""

from typing import Any
from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode

from replyqa.admin.access import DECIDERS, has_role
from replyqa.admin.base import render_page
from replyqa.admin.pages.desk import flow
from replyqa.admin.pages.desk.transcript import Transcript
from replyqa.admin.panels import Panels, Screen, Subject
from replyqa.conversations.selectors import open_items_of
from replyqa.memory.selectors import recall
from replyqa.review.queue import Queue, key_of
from safety import choices


def render_screen(
    request: HttpRequest, screen: Screen, subject: Subject, transcript: Transcript, own: dict[str, Any]
) -> HttpResponse:
    conversation, item = subject.conversation, subject.draft or subject.alert
    panels = Panels(request, screen, subject)
    context: dict[str, Any] = {
        "conversation": conversation,
        "focus": subject.message,
        "item": item,
        "transcript": transcript,
        "entries": transcript.entries(panels.under_messages()),
        "refresh_url": _refresh_url(request, screen, subject, transcript),
        "counts": flow.queue_counts(request),
        "filter_query": flow.filter_query(request),
        "may_decide": has_role(request, DECIDERS),
        "also_waiting": [
            {"item": other, "url_name": f"desk_{key_of(other)[0]}"}
            for other in Queue.of(conversation.drafts.all(), conversation.alerts.all())[:]
            if other != item
        ],
    }
    if flow.is_refresh(request):
        return render(request, f"desk/parts/{screen}_live.html", context | own)
    assessment = subject.message.assessment if subject.message else None
    levels = dict(choices.LEVELS)
    context |= {
        "panels": panels,
        "assessment": assessment,
        "votes": [(vote.name, levels[vote.safety_level]) for vote in assessment.verdict.votes] if assessment else [],
        "recall": recall(subject.message) if subject.message else None,
        "open_items": open_items_of(conversation),
        "request_key": uuid4().hex,
    }
    return render_page(request, f"desk/{screen}.html", context | own)


def _refresh_url(request: HttpRequest, screen: Screen, subject: Subject, transcript: Transcript) -> str:
    """Where the open page asks what has changed. It says what the page is showing."""
    row = subject.draft or subject.alert or subject.conversation
    showing = {
        "revision": subject.draft and subject.draft.revision,
        "last_seen": subject.draft and transcript.last_seen,
        "raised_by": subject.alert and subject.alert.message_id,
        "message": transcript.around,
    }
    query = urlencode(
        flow.filter_of(request) | {name: value for name, value in showing.items() if isinstance(value, int)}
    )
    return f"{reverse(f'desk_{screen}', args=[row.pk])}?{query}"
