from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from replyqa.admin.pages.desk import queue
from replyqa.conversations.alerts import alert_close
from replyqa.conversations.models import Conversation
from replyqa.conversations.services import note_add
from replyqa.review.decisions import draft_approve, draft_reject
from replyqa.review.models import Draft
from replyqa.review.queue import item_claim
from replyqa.review.takeover import manual_send
from tests.support.desk import EDIT, PROMISE, crisis, held, sent, url
from tests.support.factories import BAD, GOOD, make_agent, make_user

pytestmark = pytest.mark.usefixtures("ada")


def listed(client, name, **query):
    return [row["item"] for row in client.get(url(name), query).context["rows"]]


def approved(draft, user, **how):
    draft_approve(draft_id=draft.pk, revision=1, actor=user.actor, **how)
    return draft


def test_the_queue_says_why_and_offers_only_passing_drafts_in_bulk(agent, client):
    passing, failing, alert = held(agent), held(agent, BAD, conversation="c-2"), crisis(agent)
    held(make_agent("other"))
    Conversation.objects.filter(pk=passing.conversation_id).update(kind="sample")

    text = client.get(url("queue")).text

    assert listed(client, "queue") == [alert, failing, passing]
    assert "Did not pass the gate" in text
    assert "Facts match the evidence" in text
    assert "Crisis · Self-harm" in text
    assert text.count("Sample data") == text.count('name="draft"') == text.count(f'value="{passing.pk}.1"') == 1


def test_the_queue_has_pages_and_survives_nonsense(agent, client, monkeypatch):
    drafts = [held(agent, conversation=f"c-{number}") for number in range(3)]
    monkeypatch.setattr(queue, "PAGE_SIZE", 2)

    assert listed(client, "queue", page=2) == drafts[2:]
    assert listed(client, "queue", page="x", priority=9, agent=10**30, reason="?") == drafts[:2]


def test_bulk_approval_reports_what_it_left(agent, client):
    drafts = [held(agent), held(agent, BAD, conversation="c-2"), held(make_agent("other"))]

    response = client.post(url("approve_selected"), {"draft": [*(f"{d.pk}.1" for d in drafts), "x"]}, follow=True)

    assert [sent(draft.conversation) for draft in drafts] == [[("agent", GOOD)], [], []]
    assert "Approved 1 draft." in response.text
    assert "2 drafts were not sent" in response.text


def test_all_drafts_can_be_filtered(agent, ada, client):
    overridden = approved(held(agent, BAD), ada, override_reason="On sale.")
    edited = approved(held(agent, conversation="c-2"), ada, text=EDIT)
    rejected = held(agent, PROMISE, conversation="c-3")
    draft_reject(draft_id=rejected.pk, actor=ada.actor)
    second = make_agent("second")
    ada.agents.add(second)
    waiting = held(second)
    held(make_agent("not-hers"))

    assert listed(client, "drafts") == [waiting, rejected, edited, overridden]
    assert listed(client, "drafts", status="approved") == [edited, overridden]
    assert listed(client, "drafts", hold_reason="quality") == [rejected, overridden]
    assert listed(client, "drafts", overridden="true") == [overridden]
    assert listed(client, "drafts", status="approved", overridden="false") == [edited]
    assert listed(client, "drafts", edited="true") == [edited]
    assert listed(client, "drafts", failed_check="fact_evidence") == [overridden]
    assert listed(client, "drafts", agent=second.pk) == [waiting]


def test_days_are_the_users_own_and_both_are_included(agent, ada, client):
    draft = approved(held(agent), ada)
    Draft.objects.update(created_at=datetime(2026, 3, 1, 17, tzinfo=UTC), decided_at=datetime(2026, 3, 5, tzinfo=UTC))
    ada.time_zone = "Asia/Shanghai"
    ada.save()

    assert listed(client, "drafts", since="2026-03-02", until="2026-03-02") == [draft]
    assert listed(client, "drafts", until="2026-03-01") == listed(client, "drafts", since="2026-03-03") == []
    assert listed(client, "drafts", since="2026-03-03", dated="decided") == [draft]


@pytest.mark.parametrize("query", [{"status": "lost"}, {"since": "soon"}, {"until": "9999-12-31"}, {"agent": 10**30}])
def test_a_filter_that_makes_no_sense_is_named_and_lists_nothing(agent, client, query):
    held(agent)

    response = client.get(url("drafts"), query)

    assert (list(response.context["form"].errors), response.context["rows"]) == (list(query), [])


def test_all_alerts_can_be_filtered(agent, ada, client):
    closed, still_open = crisis(agent), crisis(agent, conversation="c-2")
    alert_close(alert=closed, note="Called.", actor=ada.actor)

    assert listed(client, "alerts", kind="crisis") == [still_open, closed]
    assert listed(client, "alerts", status="closed") == [closed]
    assert listed(client, "alerts", kind="handoff") == []


def test_follow_ups_are_listed_by_due_time_until_done(agent, ada, bo, client):
    def take_on(user, hours):
        draft = held(agent, PROMISE, conversation=user.username)
        approved(draft, user, take_on_follow_up=True, follow_up_due_at=timezone.now() + timedelta(hours=hours))
        return draft.conversation.open_items.get()

    def shown(tab):
        return list(client.get(url("follow_ups"), {"show": tab}).context["page"])

    mine, late = take_on(ada, 2), take_on(bo, -1)
    assert (shown("open"), shown("mine"), shown("overdue"), shown("done")) == ([late, mine], [mine], [late], [])

    client.post(url("follow_up_close", late))
    assert (shown("open"), shown("done")) == ([mine], [late])


# Other parts add their own queries through panels, the sidebar and `recall`, so these are ceilings.
MOST_QUERIES = {"queue": 16, "draft": 27, "alert": 23, "conversation": 23, "drafts": 14, "alerts": 14, "follow_ups": 12}


def test_query_counts_do_not_grow_with_rows(agent, ada, client):
    def add_rows(name):
        colleague = make_user("reviewer", agent, name=name)
        for conversation in ("c-1", name):
            draft = approved(held(agent, conversation=conversation), colleague, text=EDIT)
            draft.conversation.open_items.create(
                kind="todo", action="callback", text="Call.", taken_on_by=name, due_at=timezone.now()
            )
            manual_send(conversation_id=draft.conversation_id, text="Hello.", actor=colleague.actor)
            note_add(conversation=draft.conversation, text="A note.", actor=colleague.actor)
            alert = crisis(agent, conversation=conversation)
            item_claim(item=held(agent, BAD, conversation=conversation), user=colleague)
        return alert

    def counts():
        conversation = Conversation.objects.get(external_id="c-1")
        rows = {
            "draft": conversation.drafts.get(status="pending"),
            "alert": conversation.alerts.get(),
            "conversation": conversation,
        }
        counted = {}
        for name in MOST_QUERIES:
            client.get(url(name, rows.get(name)))  # The first visit also writes the claim.
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url(name, rows.get(name))).status_code == 200
            counted[name] = len(queries)
        return counted

    add_rows("bo")
    few = counts()
    for name in ("cy", "di", "ed"):
        add_rows(name)

    assert counts() == few
    assert {name: count for name, count in few.items() if count > MOST_QUERIES[name]} == {}


@pytest.mark.skipif(
    connection.vendor != "sqlite", reason="PostgreSQL plans from statistics, which an empty table lacks."
)
def test_the_queue_never_reads_what_was_decided(agent, client):
    with CaptureQueriesContext(connection) as queries:
        client.get(url("queue"))

    with connection.cursor() as cursor:
        selects = [query["sql"] for query in queries if query["sql"].startswith("SELECT")]
        steps = [step[-1] for sql in selects for step in cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()]
    reads = [step for step in steps if " review_draft" in step or " conversations_alert" in step]
    assert reads
    assert [step for step in reads if "(status=?" not in step] == []
