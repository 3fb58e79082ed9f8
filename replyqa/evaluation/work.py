"""Doing a run. Each finding is committed as it comes, so an interruption loses only the calls under way."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, transaction

from audit.events import SYSTEM
from replyqa.core.db import connection_release
from replyqa.core.errors import ServiceError
from replyqa.core.jobs import Retry, job_begin, job_cancel, job_run
from replyqa.core.leases import Lease
from replyqa.evaluation.datasets import cases_add, data_set_freeze
from replyqa.evaluation.models import Result, Run
from replyqa.evaluation.runs import RUN_JOB
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.steps import Step, Task, content, step_of
from replyqa.evaluation.trial import NoAnswer
from safety.deidentify import masked

logger = logging.getLogger(__name__)

# After this long a run goes to the back of the queue, so that a few long ones can't keep memories from being written.
SHIFT_SECONDS = 30
BATCH = 500


def run_work(lease: Lease, *, shift: float = SHIFT_SECONDS, advanced: Callable[[], None] = lambda: None) -> None:
    run = Run.objects.select_related("agent").get(pk=lease.subject)
    if run.status != Run.Status.RUNNING:
        return
    deadline = time.monotonic() + shift
    try:
        step = step_of(run)
        while batch := list(run.results.filter(done=False).select_related("case", "old", "new")[:BATCH]):
            _work_through(batch, step, run.concurrency, lease, deadline, advanced)
            if time.monotonic() >= deadline and run.results.filter(done=False).exists():
                raise Retry(0)
        _finish(run, lease)
    except ServiceError as error:
        with transaction.atomic():
            lease.confirm()
            problem = ": ".join(filter(None, [error.field, error.message]))
            Run.objects.filter(pk=run.pk).update(status=Run.Status.STOPPED, problem=problem)


def run_work_here(*, run: Run, advanced: Callable[[], None] = lambda: None) -> None:
    """Do the run in this process, taking it over from any worker. If the process dies, a worker finishes it."""
    with transaction.atomic():
        job_cancel(RUN_JOB, run.pk)
        lease = job_begin(RUN_JOB, run.pk)
    job_run(lease, lambda lease: run_work(lease, shift=float("inf"), advanced=advanced))
    run.refresh_from_db()


def _work_through(
    batch: list[Result], step: Step, concurrency: int, lease: Lease, deadline: float, advanced: Callable[[], None]
) -> None:
    waiting, under_way = iter(batch), dict[Future[Json], int]()
    pool = ThreadPoolExecutor(concurrency, "replyqa-evaluation")
    try:
        room = concurrency
        while True:
            for result in islice(waiting, room):
                under_way[pool.submit(_attempt, _prepared(step, result))] = result.pk
            if not under_way:
                return
            connection_release()
            finished, _ = wait(under_way, return_when=FIRST_COMPLETED)
            with transaction.atomic():
                lease.confirm()
                for future in finished:
                    Result.objects.filter(pk=under_way.pop(future)).update(done=True, finding=future.result())
            advanced()
            room = len(finished) if time.monotonic() < deadline else 0
    finally:
        pool.shutdown(wait=False)


def _prepared(step: Step, result: Result) -> Task:
    try:
        return step(result)
    except DatabaseError:
        raise
    except Exception as error:
        finding = _failure(error)
        return lambda: finding


def _attempt(task: Task) -> Json:
    try:
        return task()
    except Exception as error:
        return _failure(error)


def _failure(error: Exception) -> Json:
    """One case that can't be settled must not stop the others."""
    if isinstance(error, NoAnswer):
        return {"error": str(error)}
    if not isinstance(error, ObjectDoesNotExist):  # Then it was erased meanwhile, and its result with it.
        logger.error("A case of an evaluation run failed", exc_info=error)
    return {"error": f"An internal error ({type(error).__name__}). The log has more."}


@transaction.atomic
def _finish(run: Run, lease: Lease) -> None:
    lease.confirm()
    unrated = run.by_people and run.results.filter(ratings=None).exists()
    Run.objects.filter(pk=run.pk).update(status=Run.Status.AWAITING_REVIEWS if unrated else Run.Status.DONE)
    if run.kind == Run.Kind.DRAFT and run.new and not run.new.frozen_at:
        results = list(run.results.select_related("case"))
        if all("error" not in result.finding for result in results):
            cases_add(data_set=run.new, lines=[_reply(run, result) for result in results])
            data_set_freeze(data_set=run.new, actor=SYSTEM)


def _reply(run: Run, result: Result) -> Json:
    written = masked({name: result.finding[name] for name in ("reply", "requires_human", "evidence")})
    return {"id": content(result.case)["id"], "source": "agent", "agent_version": run.agent_version, **written}
