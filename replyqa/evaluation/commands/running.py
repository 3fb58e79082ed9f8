"""The subcommands that start, resume and report runs. Each returns the exit code."""

import json
import time
from pathlib import Path
from typing import Any

from django.db import transaction

from audit.events import COMMAND_LINE
from replyqa.agents.models import Agent
from replyqa.core.errors import InvalidInput
from replyqa.evaluation import datasets
from replyqa.evaluation.cases import Cases, identifiers_in
from replyqa.evaluation.commands.limits import INCOMPLETE, WITHIN_LIMITS, limits_of
from replyqa.evaluation.commands.standalone import cases_named, gate_measure
from replyqa.evaluation.commands.stored import agent_of, changes_of
from replyqa.evaluation.commands.terminal import Options, data_print, progress_bar, report_print, say, table_print
from replyqa.evaluation.matrix import matrix_report
from replyqa.evaluation.models import DataSet, Run
from replyqa.evaluation.reports.parts import Phrase, Table
from replyqa.evaluation.results import run_about, run_report
from replyqa.evaluation.runs import run_progress, run_resume, run_start, run_stop
from replyqa.evaluation.shipped import shipped_sets
from replyqa.evaluation.trial import trial_of
from replyqa.evaluation.work import run_work_here

PASSED_ON = ("concurrency", "judge", "by_people", "seed", "analyse_again", "draft_again", "days", "turns")
LOG_EVERY_SECONDS = 15
WHAT_NEXT = {
    Run.Status.AWAITING_CANDIDATES: "It starts when both sides are frozen: see `replyqa eval freeze`.",
    Run.Status.AWAITING_REVIEWS: "Reviewers find it under Blind review in the admin. Then: replyqa eval report {id}",
    Run.Status.STOPPED: "To go on: replyqa eval resume {id}",
    Run.Status.RUNNING: "To finish it here: replyqa eval resume {id}",
}


def gate(options: Options) -> int:
    agent = agent_of(options)
    changes = changes_of(agent, options) | ({"profile": options["profile"]} if options["profile"] else {})

    def read(name: str) -> Cases:
        stored = _stored(agent, name, DataSet.Kind.GATE)
        return Cases(stored.kind, datasets.lines_of(stored)) if stored else cases_named(name, "gate", options)

    return gate_measure(options, trial_of(agent, changes).policy, read)


def matrix(options: Options) -> int:
    return report_print(matrix_report(shipped_sets()["core"].read().lines), {}, as_json=options["json"])


def start(options: Options) -> int:
    agent, kind = agent_of(options), options["command"]
    fields: dict[str, Any] = {name: options[name] for name in PASSED_ON if name in options}
    with transaction.atomic():  # A run that is refused leaves no data set behind.
        for option, field, set_kind in (
            ("set", "data_set", DataSet.Kind.SAFETY),
            ("scenarios", "data_set", DataSet.Kind.SCENARIOS),
            ("old", "old", DataSet.Kind.REPLIES),
            ("new", "new", DataSet.Kind.REPLIES),
        ):
            if option in options:
                fields[field] = _data_set(agent, options[option], set_kind, options)
        if kind == Run.Kind.DRAFT:
            empty = Cases(DataSet.Kind.REPLIES, [])
            fields["new"] = datasets.data_set_create(agent=agent, name=options["name"], cases=empty, actor=COMMAND_LINE)
        run = run_start(
            agent=agent,
            kind=kind,
            actor=COMMAND_LINE,
            changes=changes_of(agent, options),
            limits=limits_of(options),
            in_background=False,
            **fields,
        )
    return _work(run, options)


def resume(options: Options) -> int:
    run = _run(options)
    if run.status != Run.Status.AWAITING_CANDIDATES:
        run_resume(run=run, actor=COMMAND_LINE, in_background=False)
    return _work(run, options)


def report(options: Options) -> int:
    return _report(_run(options), options)


def runs(options: Options) -> int:
    chosen = agent_of(options).runs.all() if options["agent"] else Run.objects.all()
    rows = [
        (run.pk, run.agent.slug, run.kind, run.status, _progress(run), f"{run.created_at:%Y-%m-%d %H:%M}")
        for run in chosen.select_related("agent").order_by("-pk")[:50]
    ]
    columns = {name: Phrase(name) for name in ("Run", "Agent", "Kind", "Status", "Progress", "Started (UTC)")}
    table_print(Table(Phrase("Runs"), columns, rows))
    return WITHIN_LIMITS


def _stored(agent: Agent, name: str, kind: str) -> DataSet | None:
    found = None if Path(name).exists() else agent.data_sets.filter(name=name).first()
    if found and found.kind != kind:
        raise InvalidInput(f"This set is of the kind {found.kind}, and {kind} is needed here.", field=name)
    return found


def _data_set(agent: Agent, name: str, kind: str, options: Options) -> DataSet:
    if stored := _stored(agent, name, kind):
        return stored
    cases = cases_named(name, kind, options)
    if not identifiers_in(cases.lines):
        return datasets.data_set_adopt(agent=agent, name=datasets.name_of(name), cases=cases, actor=COMMAND_LINE)
    free = datasets.name_free(agent, datasets.name_of(name))
    say(f"{name} holds identifiers, so it is stored as {free} and not frozen.", error=True)
    return datasets.data_set_create(agent=agent, name=free, cases=cases, actor=COMMAND_LINE)


def _run(options: Options) -> Run:
    if found := Run.objects.filter(pk=options["run"]).first():
        return found
    raise InvalidInput("There is no such run. `replyqa eval runs` lists them.", field=f"run {options['run']}")


def _work(run: Run, options: Options) -> int:
    if run.status != Run.Status.RUNNING:
        return _report(run, options)
    say(f"Run {run.pk}, for {run.agent.slug}: {_progress(run)} done", error=True)
    with progress_bar() as bar:
        task, last_shown = bar.add_task(f"Run {run.pk}", total=None), time.monotonic()

        def advanced() -> None:
            nonlocal last_shown
            if time.monotonic() - last_shown < (LOG_EVERY_SECONDS if bar.disable else 0.2):
                return
            last_shown, progress = time.monotonic(), run_progress(run)
            bar.update(task, completed=progress.count, total=progress.total)
            if bar.disable:  # A CI log has no bar.
                say(f"{progress.count}/{progress.total} done", error=True)

        try:
            run_work_here(run=run, advanced=advanced)
        except KeyboardInterrupt:
            run_stop(run=run, actor=COMMAND_LINE)
            run.refresh_from_db()
    return _report(run, options)


def _report(run: Run, options: Options) -> int:
    about = run_about(run)
    if found := run_report(run):
        code = report_print(found, run.limits, as_json=options["json"], **about)
        if run.results.filter(finding__has_key="error").exists():
            say(f"To try the rest again: replyqa eval resume {run.pk}", error=True)
        return code
    reasons = list(filter(None, [run.problem, WHAT_NEXT[Run.Status(run.status)].format(id=run.pk)]))
    if options["json"]:
        data_print([json.dumps(about | {"exit_code": INCOMPLETE, "reasons": reasons}, indent=2), "\n"])
    else:
        say("\n".join([f"Run {run.pk}: {run.status}, {_progress(run)} done.", *reasons]))
    return INCOMPLETE


def _progress(run: Run) -> str:
    progress = run_progress(run)
    return f"{progress.count}/{progress.total}"
