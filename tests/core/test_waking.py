from replyqa.core import jobs
from replyqa.memory.tasks import EXTRACT_JOB


def test_a_waiting_job_is_woken_once_in_memory_and_again_after_it_has_started(transactional_db, monkeypatch):
    woken = []
    monkeypatch.setattr(jobs, "_queued_here", set())
    monkeypatch.setattr(jobs._run, "apply_async", lambda subject, queue: woken.append(subject))
    jobs.job_enqueue(EXTRACT_JOB, 1), jobs.job_enqueue(EXTRACT_JOB, 1)
    assert woken == [(EXTRACT_JOB, 1)]
    jobs._run(*woken[0])
    jobs.job_enqueue(EXTRACT_JOB, 1)
    assert woken == [(EXTRACT_JOB, 1)] * 2
