"""Starting, stopping and resuming runs. `work.py` does them."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from audit.scoring.statistics import Rate
from replyqa.agents.models import Agent, Provider
from replyqa.agents.selectors import provider_endpoint
from replyqa.configuration.documents import agent_document
from replyqa.core.errors import Conflict, InvalidInput, ServiceError
from replyqa.core.jobs import job_cancel, job_enqueue
from replyqa.evaluation.cases import content_hash
from replyqa.evaluation.models import Case, DataSet, Result, Run
from replyqa.evaluation.trial import Trial, trial_of
from replyqa.llm import Endpoint
from replyqa.pipeline.models import Outcome, Turn

STARTED = action("evaluation.started", _("Started an evaluation run"))
STOPPED = action("evaluation.stopped", _("Stopped an evaluation run"))
RESUMED = action("evaluation.resumed", _("Resumed an evaluation run"))

RUN_JOB = "evaluation.run"
REPLAY_DAYS, REPLAY_TURNS, MOST_REPLAY_TURNS = 7, 1000, 20_000
JUDGED_KINDS = (Run.Kind.SCORE, Run.Kind.COMPARE)
INPUTS: Mapping[str, Mapping[str, str]] = {
    Run.Kind.GATE: {"data_set": DataSet.Kind.GATE},
    Run.Kind.SAFETY: {"data_set": DataSet.Kind.SAFETY},
    Run.Kind.DRAFT: {"data_set": DataSet.Kind.SCENARIOS, "new": DataSet.Kind.REPLIES},
    Run.Kind.SCORE: {"data_set": DataSet.Kind.SCENARIOS, "new": DataSet.Kind.REPLIES},
    Run.Kind.COMPARE: {"data_set": DataSet.Kind.SCENARIOS, "old": DataSet.Kind.REPLIES, "new": DataSet.Kind.REPLIES},
    Run.Kind.REPLAY: {},
}


@transaction.atomic
def run_start(
    *,
    agent: Agent,
    kind: str,
    actor: Actor,
    changes: Mapping[str, Any] | None = None,
    days: int = REPLAY_DAYS,
    turns: int = REPLAY_TURNS,
    in_background: bool = True,
    **fields: Any,
) -> Run:
    """`fields` are those of a Run. `changes` are settings to try in place of the agent's. A replay takes the newest
    `turns` of the last `days`. Unless it is `in_background`, the caller does the work with `run_work_here`.
    """
    settings = agent_document(agent) | dict(changes or {})
    run = Run(agent=agent, kind=kind, agent_version=agent.version, settings=settings, created_by=actor.name, **fields)
    _check(run)
    run.save()
    event_record(STARTED, actor=actor, target=run, agent_key=agent.pk, kind=kind)
    if kind == Run.Kind.REPLAY:
        _add_turns(run, days, turns)
    elif kind == Run.Kind.COMPARE and not _sides_frozen(run):
        _set_status(run, Run.Status.AWAITING_CANDIDATES)
        return run
    else:
        _add_cases(run)
    if in_background:
        job_enqueue(RUN_JOB, run.pk)
    return run


def runs_release(*, data_set: DataSet) -> None:
    """Start the comparisons that waited only for this side. Call in the transaction that froze it."""
    waiting = Run.objects.filter(Q(old=data_set) | Q(new=data_set), status=Run.Status.AWAITING_CANDIDATES)
    for run in waiting.select_for_update(no_key=True):
        if not _sides_frozen(run):
            continue
        try:
            _add_cases(run)
        except InvalidInput as error:
            _set_status(run, Run.Status.STOPPED, error.message)
        else:
            _set_status(run, Run.Status.RUNNING)
            job_enqueue(RUN_JOB, run.pk)


@transaction.atomic
def run_stop(*, run: Run, actor: Actor) -> None:
    """What is finished is kept."""
    job_cancel(RUN_JOB, run.pk)
    if Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).update(status=Run.Status.STOPPED):
        event_record(STOPPED, actor=actor, target=run, agent_key=run.agent_id)


@transaction.atomic
def run_resume(*, run: Run, actor: Actor, in_background: bool = True) -> None:
    """Go on from where it stopped, and ask again for whatever got no answer."""
    job_cancel(RUN_JOB, run.pk)
    run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))
    if run.status == Run.Status.AWAITING_CANDIDATES:
        raise Conflict("awaiting_candidates", gettext("It starts by itself when both sides are frozen."))
    if not run.content_hashes and run.kind != Run.Kind.REPLAY:
        _add_cases(run)
    run.results.filter(finding__has_key="error").update(done=False, finding={})
    _set_status(run, Run.Status.RUNNING)
    event_record(RESUMED, actor=actor, target=run, agent_key=run.agent_id)
    if in_background:
        job_enqueue(RUN_JOB, run.pk)


def run_progress(run: Run) -> Rate:
    if run.status == Run.Status.AWAITING_REVIEWS:
        total = run.results.count()
        return Rate(max(total - run.results.filter(ratings=None).count(), 0), total)
    return Rate(**run.results.aggregate(count=Count("pk", filter=Q(done=True)), total=Count("pk")))


def run_trial(run: Run) -> Trial:
    """Raises ServiceError if its settings are invalid, or it needs a model and has none."""
    trial = trial_of(run.agent, run.settings)
    analyses = run.kind in (Run.Kind.SAFETY, Run.Kind.DRAFT) or run.analyse_again
    writes = run.kind == Run.Kind.DRAFT or run.draft_again
    agent_judges = run.kind in JUDGED_KINDS and not run.by_people and not run.judge
    if (analyses and not trial.panel) or ((writes or agent_judges) and not trial.endpoint):
        problem = gettext("This needs a model. Give the agent a provider, or set REPLYQA_LLM_BASE_URL and _MODEL.")
        raise ServiceError("no_model", problem)
    return trial


def run_judge(run: Run, trial: Trial) -> Endpoint | None:
    """Never a provider's backup: one run has one judge."""
    if run.by_people:
        return None
    if not run.judge:
        return provider_endpoint(trial.agent.provider, with_backup=False) if trial.agent.provider else trial.endpoint
    provider = Provider.objects.filter(name=run.judge, is_contacts_own=False).first()
    if provider is None:
        raise InvalidInput(gettext("There is no provider named %r.") % run.judge, field="judge")
    return provider_endpoint(provider, with_backup=False)


def _check(run: Run) -> None:
    for name in ("concurrency", "seed"):
        try:
            Run._meta.get_field(name).clean(getattr(run, name), run)  # type: ignore[union-attr]
        except ValidationError as error:
            raise InvalidInput(" ".join(error.messages), field=name) from None
    for name, kind in INPUTS[run.kind].items():
        given: DataSet | None = getattr(run, name)
        if given is None or given.kind != kind or given.agent_id != run.agent_id:
            problem = gettext("This takes one of the agent's own data sets, of the kind “%s”.")
            raise InvalidInput(problem % DataSet.Kind(kind).label, field=name)
    run_judge(run, run_trial(run))


def _sides_frozen(run: Run) -> bool:
    # Locked, so that a side which is being frozen right now either shows here or finds this run.
    sides = DataSet.objects.filter(pk__in=[run.old_id, run.new_id])
    return all(sides.select_for_update(no_key=True).values_list("frozen_at", flat=True))


def _add_cases(run: Run) -> None:
    names = ["data_set"] if run.kind == Run.Kind.DRAFT else list(INPUTS[run.kind])
    sets = {name: {case.key: case for case in getattr(run, name).cases.all()} for name in names}
    run.content_hashes = {
        getattr(run, name).name: content_hash(case.content for case in cases.values()) for name, cases in sets.items()
    }
    cases = sets.pop("data_set")
    if not cases:
        raise InvalidInput(gettext("There are no cases in it."), field="data_set")
    for name, replies in sets.items():
        _check_same_ids(cases, replies, getattr(run, name), field=name)
    results = (Result(run=run, case=case, **{side: sets[side][key] for side in sets}) for key, case in cases.items())
    Result.objects.bulk_create(results, batch_size=500)
    run.save(update_fields=["content_hashes"])


def _check_same_ids(cases: Mapping[str, Case], replies: Mapping[str, Case], side: DataSet, *, field: str) -> None:
    """A side that left out its hard cases would look better than it is."""
    for ids, problem in (
        (cases.keys() - replies.keys(), gettext("%(name)s has no reply for: %(ids)s")),
        (replies.keys() - cases.keys(), gettext("%(name)s answers ids that the scenarios don't have: %(ids)s")),
    ):
        if ids:
            shown = ", ".join(sorted(ids)[:5]) + (f" … ({len(ids)})" if len(ids) > 5 else "")
            raise InvalidInput(problem % {"name": side.name, "ids": shown}, field=field)


def _add_turns(run: Run, days: int, most: int) -> None:
    if not (1 <= most <= MOST_REPLAY_TURNS and 1 <= days <= 3650):
        raise InvalidInput(gettext("A replay takes 1 to %d turns, from the last 1 to 3650 days.") % MOST_REPLAY_TURNS)
    since = timezone.now() - timedelta(days=days)
    past = run.agent.turns.filter(state=Turn.State.DONE, is_playground=False, created_at__gte=since)
    newest = past.exclude(outcome=Outcome.SUPERSEDED).order_by("-created_at").values_list("pk", flat=True)[:most]
    if not Result.objects.bulk_create((Result(run=run, turn_id=turn) for turn in newest), batch_size=500):
        raise InvalidInput(gettext("This agent had no turns in that time."), field="days")


def _set_status(run: Run, status: str, problem: str = "") -> None:
    run.status, run.problem = status, problem
    run.save(update_fields=["status", "problem"])
