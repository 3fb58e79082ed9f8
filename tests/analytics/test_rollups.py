import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from audit.events import SYSTEM
from audit.models import FailedCheck, QualityAudit
from replyqa.admin.pages.analysis.period import Period
from replyqa.analytics import counting, rollups
from replyqa.analytics.models import LateChange, Rollup
from replyqa.analytics.quarters import start_of
from replyqa.analytics.selectors import figures_of
from replyqa.analytics.sources import ROLLED_UP
from replyqa.analytics.tasks import ROLL_UP_JOB
from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.core.jobs import job_enqueue, jobs_run_due
from replyqa.core.models import Job
from replyqa.delivery.boundaries import api_channel
from replyqa.pipeline.models import Turn
from replyqa.privacy.erasure import contact_erase
from replyqa.privacy.retention import expired_erase
from replyqa.review.decisions import REGENERATE_JOB, draft_approve, draft_regenerate, draft_reject
from replyqa.review.models import Draft
from replyqa.server.demo import demo_load
from tests.support import model_server as scripted
from tests.support.analysis import a_days_traffic, say
from tests.support.desk import CRISIS
from tests.support.factories import BAD, drafted, make_agent, submit

pytestmark = pytest.mark.django_db

ALWAYS = (datetime(1970, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC))
TIMED = (Turn, Draft, QualityAudit, FailedCheck, Contact, Conversation, Message)


@pytest.fixture
def shop():
    return make_agent(mode="autopilot", profile="facts", retention_days=2)


def roll_up():
    job_enqueue(ROLL_UP_JOB, 0)
    jobs_run_due(ROLL_UP_JOB)
    assert Job.objects.get(kind=ROLL_UP_JOB).last_error == ""


def days_pass():
    for model in TIMED:
        model.objects.update(created_at=F("created_at") - timedelta(3))
    roll_up()
    assert Rollup.objects.exists()


def from_rows(span=ALWAYS, agent=None):
    """With no quarters, tallies or roll-ups."""
    figures = Counter()
    for source in ROLLED_UP:
        rows = source.rows().filter(created_at__gte=span[0], created_at__lt=span[1])
        for group in source.groups(rows.filter(**{source.agent_path: agent.pk}) if agent else rows):
            figures.update(dict(source.read(group)))
    return +figures


def shown():
    return figures_of(None, [ALWAYS]).total


def assert_shown_before_and_after_the_job(expected):
    assert shown() == expected
    roll_up()
    assert (shown(), LateChange.objects.count()) == (expected, 0)


def test_roll_ups_equal_the_rows_in_every_zone_and_period(shop):
    bank, chance = make_agent("bank", mode="autopilot"), random.Random(1)
    for agent in (shop, shop, bank):
        a_days_traffic(agent)
    Draft.objects.update(waiting_since=F("created_at"), decided_at=F("created_at"))
    # Around a change of the clocks, each in the first or the last instant of a quarter.
    first = datetime(2026, 3, 7, tzinfo=UTC)
    for row in (row for model in (Turn, Draft, FailedCheck) for row in model.objects.all()):
        time = first + timedelta(minutes=15 * chance.randrange(3 * 96), microseconds=-chance.randrange(2))
        type(row).objects.filter(pk=row.pk).update(created_at=time)
    roll_up()

    day = date(2026, 3, 8)
    periods = [Period(day, day), Period(day - timedelta(2), day + timedelta(2)), Period(day - timedelta(70), day)]
    for zone in ("UTC", "Asia/Shanghai", "Asia/Kathmandu", "America/St_Johns"):
        for period, agent in zip(periods, (None, shop, None), strict=True):
            with timezone.override(zone):
                spans = [column.span for column in period.columns()]
            figures = figures_of(agent and [agent.pk], spans)
            assert figures.total["turns"]
            assert figures.by_span == [from_rows(span, agent) for span in spans]


def test_rows_are_counted_only_where_they_are_new_or_changed(shop):
    say(shop)
    days_pass()
    Turn.objects.update(input_tokens=5)  # Behind the roll-ups' back.
    say(shop)
    assert (shown()["turns"], shown()["input_tokens"]) == (2, 0)
    Rollup.objects.all().delete()
    assert_shown_before_and_after_the_job(from_rows())


def test_a_turn_that_ends_in_time_asks_nothing_of_the_roll_ups(shop):
    with CaptureQueriesContext(connection) as queries:
        a_days_traffic(shop)
    assert not [query for query in queries if "analytics_" in query["sql"]]


def overridden(turn, model):
    draft_approve(draft_id=turn.draft_id, revision=1, actor=SYSTEM, override_reason="It is on sale.")


def rejected(turn, model):
    draft_reject(draft_id=turn.draft_id, actor=SYSTEM)


def written_again(turn, model):
    model.answer("ReplyDraft", drafted(BAD))
    draft_regenerate(draft_id=turn.draft_id, revision=1, actor=SYSTEM)
    jobs_run_due(REGENERATE_JOB)


def judged_at_last(turn, model):
    model.answer("SafetyVerdict", scripted.verdict(safetyLevel="crisis"))
    Job.objects.update(due_at=timezone.now())
    jobs_run_due("turn.analyse_late")


@pytest.mark.parametrize("change", [overridden, rejected, written_again, judged_at_last])
def test_a_change_days_later_shows_at_once(shop, model, change):
    model.answer("SafetyVerdict", scripted.Status(500))
    turn = say(shop, draft=BAD, judged=None)
    days_pass()
    before = shown()
    change(turn, model)
    assert from_rows() != before
    assert_shown_before_and_after_the_job(from_rows())


def test_so_does_an_old_turn_that_a_new_one_supersedes(shop):
    say(shop, conversation="c")
    Turn.objects.update(state=Turn.State.PAUSED, outcome="pending")
    days_pass()
    say(shop, conversation="c", judged=CRISIS)
    assert from_rows()["outcome.superseded"] == 1
    assert_shown_before_and_after_the_job(from_rows())


def test_a_change_during_the_count_is_not_lost(shop, monkeypatch):
    first, second = say(shop, draft=BAD), say(shop, draft=BAD)
    days_pass()
    rejected(first, None)

    def counted_and_then_changed(stretches):
        monkeypatch.undo()
        counts = counting.counted(stretches)
        rejected(second, None)
        return counts

    monkeypatch.setattr(rollups, "counted", counted_and_then_changed)
    roll_up()
    assert from_rows()["decided"] == 2
    assert_shown_before_and_after_the_job(from_rows())


def test_more_changes_than_one_query_or_step_takes(shop, monkeypatch):
    for hours in range(5):
        Turn.objects.filter(pk=say(shop).pk).update(created_at=timezone.now() - timedelta(hours=hours))
    days_pass()
    monkeypatch.setattr(counting, "STRETCHES_PER_QUERY", 2)
    monkeypatch.setattr(rollups, "CHANGES_PER_STEP", 2)
    for turn in Turn.objects.all():
        turn.input_tokens = 1
        turn.save()
    for left in (3, 1, 0):
        assert shown()["input_tokens"] == 5
        roll_up()
        assert LateChange.objects.count() == left
    assert shown() == from_rows()


@pytest.mark.parametrize("by", ["erasure", "retention"])
def test_erased_turns_stay_in_the_figures_and_are_told_apart(shop, by):
    say(shop, draft=BAD, contact="ann")
    say(shop, contact="ann")
    days_pass()
    expected = from_rows() + Counter(erased_turns=2)
    contact_erase(agent=shop, contact_id="ann", actor=SYSTEM) if by == "erasure" else expired_erase()
    assert not Turn.objects.exists()
    assert_shown_before_and_after_the_job(expected)
    Rollup.objects.all().delete()
    roll_up()
    assert shown() == expected


def test_an_audit_that_goes_with_anothers_words_leaves_the_figures(shop):
    channel = api_channel(shop)
    channel.private_only = False
    channel.save()
    submit(shop, "I like quokkas.", contact="ann", draft=BAD)
    Conversation.objects.update(is_group=True)
    for model in TIMED:
        model.objects.update(created_at=F("created_at") - timedelta(hours=1))
    submit(shop, contact="bob", draft=BAD)
    days_pass()
    contact_erase(agent=shop, contact_id="ann", actor=SYSTEM)
    assert not FailedCheck.objects.exists()
    assert shown()["failed.fact_evidence"] == 1  # Ann's, which was tallied.


def test_samples_dated_before_the_last_roll_up_are_counted(shop):
    for age in (timedelta(100), timedelta(hours=1)):
        Turn.objects.filter(pk=say(shop).pk).update(created_at=timezone.now() - age)
    roll_up()
    demo_load()
    assert_shown_before_and_after_the_job(from_rows())


def test_the_last_minutes_are_not_rolled_up(shop):
    Turn.objects.filter(pk=say(shop).pk).update(created_at=timezone.now() - timedelta(hours=1))
    Turn.objects.filter(pk=say(shop).pk).update(created_at=timezone.now() - timedelta(minutes=9))
    roll_up()
    assert start_of(rollups.rolled_up().stop) < timezone.now() - timedelta(minutes=40)
    assert shown()["turns"] == 2
