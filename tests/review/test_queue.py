import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connections
from django.utils import timezone

from replyqa.conversations.models import Alert
from replyqa.conversations.services import message_add
from replyqa.review.decisions import draft_reject
from replyqa.review.models import Draft
from replyqa.review.queue import Queue, drafts_approve_passing, item_claim, key_of, queue_next
from tests.support.desk import crisis, held, sent
from tests.support.factories import BAD, GOOD, make_agent, make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def agent():
    return make_agent()


@pytest.fixture
def ada(agent):
    return make_user("reviewer", agent, name="ada")


@pytest.fixture
def bo(agent):
    return make_user("reviewer", agent, name="bo")


def queue():
    return Queue.of(Draft.objects.all(), Alert.objects.all())


def change(item, **values):
    type(item).objects.filter(pk=item.pk).update(**values)


def ago(**span):
    return timezone.now() - timedelta(**span)


def test_crises_come_first_then_risk_then_age(agent):
    newer, older, failing = held(agent), held(agent, conversation="c-2"), held(agent, BAD, conversation="c-3")
    alert = crisis(agent)
    change(older, waiting_since=ago(hours=1))

    assert queue()[:] == [alert, failing, older, newer]
    assert queue()[1:3] == [failing, older]


def test_filters_and_counts(agent, ada):
    routine, failing, alert = held(agent), held(agent, BAD, conversation="c-2"), crisis(agent)
    elsewhere = held(make_agent("other"))
    draft_reject(draft_id=held(agent, conversation="c-3").pk, actor=ada.actor)
    change(routine, due_at=ago(seconds=1))

    assert queue().counts() == {"waiting": 4, "overdue": 1, "crisis": 1, "high": 0, "normal": 1, "routine": 2}
    assert queue().narrowed(overdue=True)[:] == [routine]
    assert queue().narrowed(priority=0)[:] == [alert]
    assert queue().narrowed(agent=elsewhere.agent_id)[:] == [elsewhere]
    assert queue().narrowed(reason="quality")[:] == [failing]
    assert queue().narrowed(reason="alert")[:] == [alert]
    assert queue().narrowed(reason="draft", agent=agent.pk)[:] == [failing, routine]


def test_next_passes_over_what_is_claimed_skipped_or_being_written(agent, ada, bo):
    claimed, skipped, rewriting, free = (held(agent, conversation=f"c-{number}") for number in range(4))
    item_claim(item=claimed, user=bo)
    change(rewriting, regenerating=True)

    assert queue_next(queue=queue(), user=ada, skipped=[key_of(skipped)]) == free
    assert queue_next(queue=queue(), user=ada, skipped=[key_of(skipped), key_of(free)]) is None
    assert [item.claimant for item in queue()[:]] == [bo, None, None, None]


def test_a_claim_holds_until_it_expires_or_is_taken(agent, ada, bo):
    draft = held(agent)
    assert item_claim(item=draft, user=ada)
    assert not item_claim(item=draft, user=bo)

    change(draft, claimed_until=ago(seconds=1))
    assert queue()[:][0].claimant is None
    assert queue_next(queue=queue(), user=bo) == draft

    assert item_claim(item=draft, user=ada, take_over=True)
    assert queue()[:][0].claimant == ada


def test_a_person_has_one_item_at_a_time(agent, ada):
    item_claim(item=held(agent), user=ada)
    item_claim(item=crisis(agent), user=ada)

    assert [item.claimant for item in queue()[:]] == [ada, None]


def test_a_newer_draft_stays_with_whoever_had_the_older(agent, ada):
    item_claim(item=held(agent), user=ada)

    assert held(agent, message="And how much is that desk today?").claimant == ada


@pytest.mark.django_db(transaction=True)
def test_people_who_ask_at_once_never_get_the_same_item(agent):
    items = [crisis(agent), *(held(agent, conversation=f"c-{number}") for number in range(6))]
    users = [make_user("reviewer", agent, name=f"reviewer-{number}") for number in range(8)]
    together = threading.Barrier(len(users))

    def ask(user):
        together.wait()
        try:
            return queue_next(queue=queue(), user=user)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(users)) as pool:
        given = [item for item in pool.map(ask, users) if item]

    assert sorted(map(key_of, given)) == sorted(map(key_of, items))


def test_bulk_approval_sends_only_routine_drafts_that_pass_as_they_were_seen(agent, ada, bo):
    names = ("passing", "changed", "claimed", "outrun", "rewriting", "unselected")
    drafts = {name: held(agent, conversation=name) for name in names}
    drafts["failing"] = held(agent, BAD, conversation="failing")
    drafts["needs a person"] = held(agent, conversation="person", requires_human=True)
    drafts["cautious"] = held(agent, conversation="cautious", judged={"safety_level": "caution"})
    change(drafts["changed"], revision=2)
    change(drafts["rewriting"], regenerating=True)
    item_claim(item=drafts["claimed"], user=bo)
    message_add(conversation=drafts["outrun"].conversation, author="customer", text="Wait.")
    selected = {draft.pk: 1 for name, draft in drafts.items() if name != "unselected"}

    assert drafts_approve_passing(queue=queue(), revisions=selected, user=ada) == 1

    assert {name: sent(draft.conversation) for name, draft in drafts.items() if sent(draft.conversation)} == {
        "passing": [("agent", GOOD)]
    }


def test_bulk_approval_gates_each_draft_again(agent, ada):
    draft = held(agent)
    make_agent(max_english_words=3)

    assert drafts_approve_passing(queue=queue(), revisions={draft.pk: 1}, user=ada) == 0
    assert not queue()[:][0].bulk_approvable
