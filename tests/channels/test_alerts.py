"""Telling reviewers, by e-mail and by WeCom message."""

import pytest
from django.urls import reverse

from replyqa.conversations.models import Alert
from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.models import Notice
from tests.channels.steps import CRISIS, change, decide, later, outcomes
from tests.support.connecting import make_destination
from tests.support.factories import make_agent, submit
from tests.support.stand_in import AnswerLost

WORDS = "I can't go on"


@pytest.fixture
def by_email(agent, mail_server):
    make_destination(agent, "email", recipients="lin@example.com，wei@example.com")
    return mail_server


def by_wecom(agent, wecom, recipients="lin wei"):
    make_destination(agent, "wecom", recipients=recipients, **wecom.form("wecom_app"))


def test_an_alert_has_a_link_and_nothing_of_the_customer(agent, by_email, wecom):
    change(agent, name="橡木\n家具")
    by_wecom(agent, wecom)
    submit(agent, WORDS, conversation="anns-chat", contact="anns-id", judged=CRISIS)
    jobs_run_due()
    (mail,), (message,) = by_email.messages, wecom.to_members["wei"]
    assert mail["To"] == "lin@example.com, wei@example.com"
    assert mail["Subject"].strip() == "[ReplyQA] 橡木 家具: A customer may be in crisis"
    for text in (mail.get_content(), message):
        assert "https://qa.example.com" + reverse("desk_alert", args=[Alert.objects.get().pk]) in text
        assert WORDS not in text
        assert "anns" not in text


def test_people_are_told_once_of_a_customer_who_keeps_writing(agent, by_email):
    change(agent, mode="review")
    submit(agent), submit(agent, "And the chair?")
    jobs_run_due()
    assert len(by_email.messages) == 1


def test_only_the_chosen_events_of_the_chosen_agent_are_told(agent, mail_server):
    make_destination(agent, "email", events=["alert.crisis"], recipients="lin@example.com")
    submit(agent, requires_human=True)
    submit(make_agent("other"), WORDS, judged=CRISIS)
    assert not Notice.objects.exists()


def test_a_mail_servers_refusal_is_retried_or_shown(agent, by_email, reviewer):
    by_email.refusals = [451, 451, 550, 550]  # Each attempt has two recipients.
    submit(agent, WORDS, judged=CRISIS)
    later(3)
    notice = Notice.objects.get()
    assert (outcomes(notice), notice.status, notice.detail) == (["failed", "failed"], "failed", "SMTP 550")
    decide(reviewer, notice, "retry")
    assert (notice.status, len(by_email.messages)) == ("delivered", 1)


def test_a_lost_answer_from_wecom_alerts_once(agent, wecom):
    by_wecom(agent, wecom)
    wecom.fail("send", AnswerLost())
    submit(agent, WORDS, judged=CRISIS)
    later(2)
    assert (outcomes(Notice.objects.get()), len(wecom.to_members["lin"])) == (["unknown", "accepted"], 1)


def test_a_member_whom_wecom_does_not_know_is_named(agent, wecom):
    by_wecom(agent, wecom, "lin nobody")
    submit(agent, WORDS, judged=CRISIS)
    jobs_run_due()
    assert (Notice.objects.get().detail, len(wecom.to_members["lin"])) == ("nobody", 1)
