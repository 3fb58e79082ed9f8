from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from replyqa.core import jobs
from replyqa.core.celery import Queue
from replyqa.core.jobs import JobKind, Retry, job_claim, job_enqueue, job_run, jobs_run_due, jobs_sweep
from replyqa.core.models import Job

pytestmark = pytest.mark.django_db


@pytest.fixture
def declare(monkeypatch):
    monkeypatch.setattr(jobs, "KINDS", {})
    return lambda handler, every=None: jobs.KINDS.update(test=JobKind(handler, Queue.BACKGROUND, every))


def test_asking_twice_runs_once_and_asking_during_a_run_runs_again(declare):
    runs = []

    def handler(lease):
        runs.append(lease.subject)
        if len(runs) == 1:
            job_enqueue("test", 7)

    declare(handler)
    job_enqueue("test", 7)
    job_enqueue("test", 7)
    jobs_run_due()
    assert runs == [7, 7]
    assert not Job.objects.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("meanwhile", "runs"), [("nothing", 1), ("asked before", 2), ("asked after", 2), ("undone", 1)]
)
def test_a_handler_may_finish_its_job_in_its_own_commit(declare, meanwhile, runs):
    leases = []

    def handler(lease):
        leases.append(lease)
        event = meanwhile if len(leases) == 1 else "nothing"
        with transaction.atomic():
            if event == "asked before":
                job_enqueue("test", 7, wake=False)
            lease.finish()
            transaction.set_rollback(event == "undone")
        if event == "asked after":
            job_enqueue("test", 7, wake=False)

    declare(handler)
    job_enqueue("test", 7, wake=False)
    jobs_run_due()
    assert (len(leases), Job.objects.count()) == (runs, 0)


def test_a_worker_whose_lease_ran_out_commits_nothing(declare):
    committed = []
    declare(lambda lease: (lease.confirm(), committed.append(lease.attempts)))
    job_enqueue("test", 1)
    slow = job_claim("test", 1)
    assert job_claim("test", 1) is None
    Job.objects.update(lease_until=timezone.now())
    successor = job_claim("test", 1)

    job_run(slow)
    job_run(successor)

    assert committed == [2]


@pytest.mark.parametrize(("error", "seconds", "noted"), [(Retry(90), 90, ""), (KeyError("words"), 2, "KeyError")])
def test_a_failed_job_is_kept_for_later(declare, error, seconds, noted):
    def handler(lease):
        raise error

    declare(handler)
    job_enqueue("test", 1)
    started = timezone.now()
    job_run(job_claim("test", 1))
    row = Job.objects.get()
    assert started <= row.due_at - timedelta(seconds=seconds) <= timezone.now()
    assert (row.lease, row.last_error) == (None, noted)


def test_the_sweep_starts_periodic_work_and_it_stays_scheduled(declare):
    runs = []
    declare(runs.append, every=60)
    for _ in range(2):
        jobs_sweep()
        jobs_run_due()
    assert (len(runs), Job.objects.count()) == (1, 1)
