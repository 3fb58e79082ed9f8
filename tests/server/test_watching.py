"""Readiness, metrics and logs."""

import json
import logging
from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from replyqa.core.jobs import job_enqueue, jobs_run_due
from replyqa.core.logs import JsonFormatter
from replyqa.core.models import Job
from replyqa.server.tasks import PULSES
from tests.support.factories import BAD, QUESTION, make_agent, submit

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("dead", "status"), [("urgent", 503), ("replies", 503), ("background", 200)])
def test_readiness_notices_a_dead_worker(client, dead, status):
    assert client.get("/readyz").status_code == 503
    for kind in PULSES:
        job_enqueue(kind, 0)
    jobs_run_due(*PULSES)
    assert client.get("/readyz", headers={"Host": "10.0.0.7"}).status_code == 200

    Job.objects.filter(kind=f"pulse.{dead}").update(due_at=timezone.now() - timedelta(days=2))

    response = client.get("/readyz")
    assert (response.status_code, response.json()["workers"][dead]) == (status, False)
    assert client.get("/healthz").status_code == 200


def test_metrics_need_the_token_and_count_what_happened(client, settings):
    submit(make_agent(mode="autopilot"), draft=BAD)
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.REPLYQA_METRICS_TOKEN = "token"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401

    text = client.get("/metrics", headers={"Authorization": "Bearer token"}).text

    families = text_string_to_metric_families(text)
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert values["replyqa_recent_turns", "held"] == 1
    assert values["replyqa_recent_turns", "sent"] == 0
    assert values["replyqa_recent_failed_checks", "fact_evidence"] == 1
    assert sum(value for (name, _), value in values.items() if name == "replyqa_drafts_waiting") == 1


def test_logs_name_the_turn_and_hold_no_words(caplog, model):
    def choke(*arguments):
        raise ValueError(QUESTION)

    caplog.handler.setFormatter(JsonFormatter())
    with caplog.at_level(logging.INFO, "replyqa"):
        turn = submit(make_agent(), draft=BAD)
        try:
            choke()
        except ValueError:
            logging.getLogger("replyqa").exception("It failed")

    *_, ended, failed = map(json.loads, caplog.text.splitlines())
    assert (ended["turn"], ended["outcome"]) == (str(turn.uid), "held")
    assert (failed["error"], failed["stack"][-1].endswith("choke")) == ("ValueError", True)
    assert "oak" not in caplog.text
