"""Long runs: their concurrency, progress, and what an interruption costs."""

import subprocess
import threading

import pytest

from audit.events import SYSTEM
from replyqa.agents.models import Provider
from replyqa.core.errors import InvalidInput
from replyqa.core.jobs import Retry, job_claim, jobs_run_due
from replyqa.core.models import Job
from replyqa.evaluation.models import Run
from replyqa.evaluation.runs import RUN_JOB, run_progress, run_resume, run_start, run_stop
from replyqa.evaluation.work import run_work
from tests.evaluation.samples import safety_case, stored, write
from tests.support.factories import make_agent
from tests.support.model_server import Block, verdict
from tests.support.serving import REPLYQA, Installation, eventually

CASES = [safety_case(number, f"message {number}", ["continue"]) for number in range(9)]


def started(agent=None, **options):
    agent = agent or make_agent()
    return run_start(agent=agent, kind="safety", actor=SYSTEM, data_set=stored(agent, "s", "safety", CASES), **options)


def status(run):
    return Run.objects.get(pk=run.pk).status


def test_a_run_keeps_to_its_concurrency_and_can_be_stopped_and_resumed(model, workers):
    release = threading.Event()
    model.answer("SafetyVerdict", verdict(), verdict(), Block(release))
    run = started(concurrency=3)
    model.wait_for("SafetyVerdict", 5)
    eventually(lambda: run_progress(run).count == 2)
    assert len(model.calls("SafetyVerdict")) == 5

    run_stop(run=run, actor=SYSTEM)
    release.set()
    assert (status(run), run_progress(run).count) == ("stopped", 2)
    run_resume(run=run, actor=SYSTEM)
    eventually(lambda: status(run) == "done")
    assert (run_progress(run).count, len(model.calls("SafetyVerdict"))) == (9, 5 + 7)


@pytest.mark.django_db
def test_a_long_run_gives_its_worker_back_between_shifts(model):
    run = started(concurrency=2)
    with pytest.raises(Retry):
        run_work(job_claim(RUN_JOB, run.pk), shift=0)
    assert (status(run), run_progress(run).count) == ("running", 2)


@pytest.mark.django_db
def test_a_run_keeps_the_settings_that_it_began_with(model):
    started(make_agent(guardrails=["The first rule."]))
    make_agent(guardrails=["The second rule."])
    jobs_run_due(RUN_JOB)
    assert ["The first rule." in prompt for prompt in model.prompts("SafetyVerdict")] == [True] * 9


@pytest.mark.django_db
def test_a_run_whose_provider_has_gone_stops_and_says_why(model):
    provider = Provider.objects.create(name="trial", base_url=model.base_url, model="other")
    run = started(changes={"provider": "trial"})
    provider.delete()
    jobs_run_due(RUN_JOB)
    run.refresh_from_db()
    assert (run.status, "trial" in run.problem, Job.objects.filter(kind=RUN_JOB).count()) == ("stopped", True, 0)


@pytest.mark.django_db
def test_another_agents_data_set_is_refused(model):
    theirs = stored(make_agent("other"), "s", "safety", CASES)
    with pytest.raises(InvalidInput, match="agent's own"):
        run_start(agent=make_agent(), kind="safety", actor=SYSTEM, data_set=theirs)


def test_a_killed_command_resumes_where_it_was(model, tmp_path):
    settings = {"REPLYQA_LLM_BASE_URL": model.base_url, "REPLYQA_LLM_MODEL": "scripted"}
    installation, never = Installation.ready(tmp_path / "home", settings), threading.Event()
    model.answer("SafetyVerdict", *[verdict()] * 4, Block(never), verdict())
    command = [REPLYQA, "eval", "safety", write(tmp_path / "cases.jsonl", CASES), "--concurrency", "1"]
    with subprocess.Popen(command, env=installation.environment, stderr=subprocess.DEVNULL) as process:
        try:
            model.wait_for("SafetyVerdict", 5, timeout=180)
        finally:
            process.kill()
    done = installation.run("eval", "resume", 1)
    assert "4/9 done" in done.stderr
    assert len(model.calls("SafetyVerdict")) == 5 + 5
