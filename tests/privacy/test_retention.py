from datetime import timedelta

import pytest
from django.utils import timezone

from replyqa.analytics.months import counts_by_month
from replyqa.conversations.models import Alert, Contact, Conversation, Message, Note
from replyqa.core.jobs import job_enqueue, jobs_run_due
from replyqa.privacy import retention
from tests.privacy.traces import tables_with, talk
from tests.support.factories import GOOD, make_agent, submit
from tests.tools.shop import make_shop

pytestmark = pytest.mark.django_db


def age_everything(days):
    for model in (Contact, Conversation, Message, Note):
        model.objects.update(created_at=timezone.now() - timedelta(days=days))


def run_the_job():
    job_enqueue("privacy.erase_expired", 0)
    jobs_run_due("privacy.erase_expired")


def counts():
    return counts_by_month(None, year=timezone.now().year)


@pytest.mark.parametrize("goes_on", [False, True])
def test_old_words_go_once_no_alert_is_open_and_the_counts_stay(model, server, goes_on):
    agent = make_shop(server, retention_days=30)
    conversation = talk(model, agent, "ann", "quokkas")
    age_everything(31)
    if goes_on:
        submit(agent, "I like wombats.", conversation=conversation.external_id, draft=GOOD)
    before = counts(), tables_with("wombats")
    run_the_job()
    assert "conversations.message" in tables_with("quokkas")
    Alert.objects.update(status="closed")
    run_the_job()
    assert tables_with("quokkas") == {"evaluation.case"}
    assert ((counts(), tables_with("wombats")), Conversation.objects.count()) == (before, int(goes_on))


@pytest.mark.parametrize(("retention_days", "age", "left"), [(0, 9000, 1), (30, 29, 1), (30, 31, 0)])
def test_each_agent_has_its_own_period(retention_days, age, left):
    agent, keeper = make_agent(retention_days=retention_days), make_agent("keeper")
    submit(agent, draft=GOOD), submit(keeper, draft=GOOD)
    age_everything(age)
    run_the_job()
    assert (agent.conversations.count(), agent.contacts.count(), keeper.conversations.count()) == (left, left, 1)


def test_a_backlog_is_worked_off_in_steps(monkeypatch):
    monkeypatch.setattr(retention, "CONVERSATIONS_PER_RUN", 2)
    monkeypatch.setattr(retention, "MESSAGES_PER_STEP", 1)
    agent = make_agent(retention_days=1, mode="autopilot")
    for number in range(6):
        submit(agent, conversation=f"c-{number % 3}", draft=GOOD)
    age_everything(2)
    before, runs = counts(), 0
    while retention.expired_erase():
        runs += 1
    assert (runs > 2, Message.objects.count(), counts()) == (True, 0, before)
