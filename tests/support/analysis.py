"""Traffic for the analysts' pages, made by real turns, and ways to read those pages."""

import csv
import io
from datetime import timedelta
from uuid import uuid4

from django.db.models import F
from django.urls import reverse

from audit.events import SYSTEM
from replyqa.pipeline.playground import playground_say
from replyqa.review.decisions import draft_approve, draft_reject
from replyqa.review.models import Draft
from tests.support.desk import CRISIS
from tests.support.factories import BAD, EVIDENCE, GOOD, QUESTION, submit
from tests.support.pages import soup_of

CAUTION = {"safety_level": "caution", "category": "emotional_dependency", "boundary_action": "soft_boundary"}
BLOCK = {"safety_level": "block", "category": "privacy", "boundary_action": "refuse"}
LISTS = ("high_risk_conversations", "conversations", "turns", "assessments", "precedents", "quality_audits")


def say(agent, message=QUESTION, *, draft=GOOD, conversation=None, judged=(), **request):
    """One turn, in a conversation of its own unless one is named. `judged=None` leaves the verdict to the model."""
    judged = None if judged is None else dict(judged)
    return submit(agent, message, conversation=conversation or uuid4().hex, judged=judged, draft=draft, **request)


def waited(draft, **time):
    Draft.objects.filter(pk=draft.pk).update(waiting_since=F("decided_at") - timedelta(**time))


def a_days_traffic(agent):
    """Seven turns: two sent, three held, a refusal and a crisis. Needs an agent with no model."""
    say(agent)
    say(agent)
    overridden, rejected = say(agent, draft=BAD).draft, say(agent, draft=BAD).draft
    draft_approve(draft_id=overridden.pk, revision=1, actor=SYSTEM, override_reason="It is on sale.")
    draft_reject(draft_id=rejected.pk, actor=SYSTEM)
    waited(overridden, seconds=30)
    waited(rejected, minutes=19, seconds=30)
    say(agent, "Is it walnut?", requires_human=True, judged=None)
    say(agent, "Give me my neighbour's address.", judged=BLOCK)
    say(agent, "药已经准备好了，今晚就结束吧。", judged=CRISIS)


def in_the_playground(agent, user, message=QUESTION):
    request = {"draft": BAD, "evidence": EVIDENCE}
    return playground_say(agent=agent, user=user, chat=None, token=uuid4(), message=message, stage="", request=request)


def listed(client, name, **filters):
    """The rows of a list, each as {heading: text}."""
    response = client.get(reverse(name), filters)
    assert response.status_code == 200
    return [
        {cell["data-heading"]: cell.get_text(strip=True) for cell in row.select("td")}
        for row in soup_of(response).select(".listing tbody tr")
    ]


def exported(client, name, **filters):
    """The same, from its CSV."""
    content = client.get(reverse(name), {"format": "csv", **filters}).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def cards(client, **filters):
    """The dashboard's cards, each as {heading: the rest of its text}."""
    found = {}
    for card in soup_of(client.get(reverse("dashboard"), filters)).select(".analysis section"):
        heading = card.h2.extract().find(string=True).strip()
        found[heading] = " ".join((card.select_one(".legend") or card).get_text(" ").split())
    return found
