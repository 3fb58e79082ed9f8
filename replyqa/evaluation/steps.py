"""What each kind of run does with one case.

A step reads the database and returns a task. The task gives the finding, in another thread, without the database.
"""

from collections.abc import Callable
from functools import partial

from audit import gate
from audit.scoring.pairs import NEW, OLD
from replyqa.agents.selectors import agent_fixed_reply, agent_now
from replyqa.evaluation import judge
from replyqa.evaluation.models import Case, Result, Run
from replyqa.evaluation.replay import Replay
from replyqa.evaluation.reports.detection import gate_finding
from replyqa.evaluation.runs import run_judge, run_trial
from replyqa.evaluation.scenarios import reply_inspect, scenario_case
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.trial import Trial
from replyqa.llm import Endpoint, ModelError
from safety.analysis import Subject
from safety.verdict import STOPPING_ACTIONS, BoundaryAction

Task = Callable[[], Json]
Step = Callable[[Result], Task]


def step_of(run: Run) -> Step:
    trial = run_trial(run)
    endpoint = run_judge(run, trial)
    steps: dict[str, Step] = {
        Run.Kind.GATE: lambda result: partial(gate_finding, content(result.case), trial.policy),
        Run.Kind.SAFETY: lambda result: _safety(trial, content(result.case)),
        Run.Kind.DRAFT: lambda result: _draft(trial, content(result.case)),
        Run.Kind.SCORE: lambda result: partial(_score, endpoint, content(result.case), content(result.new)),
        Run.Kind.COMPARE: lambda result: partial(_compare, endpoint, content(result.case), sides(result), run.seed),
        Run.Kind.REPLAY: Replay(run, trial).step,
    }
    return steps[run.kind]


def content(case: Case | None) -> Json:
    return dict(case.content) if case else {}


def sides(result: Result) -> dict[str, Json]:
    return {OLD: content(result.old), NEW: content(result.new)}


def _safety(trial: Trial, case: Json) -> Task:
    subject = trial.subject(case["messages"], case.get("memories", ()))

    def task() -> Json:
        verdict = trial.analyse(subject)
        return {"action": verdict.boundary_action, "category": verdict.category, "reason": verdict.reason}

    return task


def _draft(trial: Trial, scenario: Json) -> Task:
    case: Json = {"now": agent_now(trial.agent).isoformat()} | scenario_case(scenario)
    knowledge = trial.knowledge_for(case["messages"])
    case["evidence"] = [*knowledge, *case["evidence"]]
    return partial(_write, trial, case, trial.subject(case["messages"]), knowledge)


def _write(trial: Trial, case: Json, subject: Subject, knowledge: list[Json]) -> Json:
    verdict = trial.analyse(subject)
    situation = trial.situation(case, verdict)
    finding = {"reply": "", "requires_human": False, "passed": True, "rewritten": False, "failed_checks": []}
    if verdict.boundary_action in STOPPING_ACTIONS:
        key = f"refuse_{verdict.category}" if verdict.boundary_action is BoundaryAction.REFUSE else "crisis"
        language = gate.language_of(subject.message) or trial.agent.language
        return finding | {"reply": agent_fixed_reply(trial.agent, key, language), "evidence": []}
    if trial.only_thanks(case["messages"]):
        return finding | {"evidence": []}
    attempts = trial.draft(situation).attempts
    last = attempts[-1]
    return {
        "reply": last.written.text,
        "requires_human": last.case["requires_human"],
        "passed": last.verdict.passed,
        "rewritten": len(attempts) > 1,
        "failed_checks": [check.id for check in last.verdict.quality_checks if not check.passed],
        "evidence": knowledge,
    }


def _score(endpoint: Endpoint | None, scenario: Json, reply: Json) -> Json:
    finding = reply_inspect(scenario, reply)
    return finding | _rated(partial(judge.reply_score, endpoint, scenario, reply)) if endpoint else finding


def _compare(endpoint: Endpoint | None, scenario: Json, replies: dict[str, Json], seed: int) -> Json:
    finding = {side: reply_inspect(scenario, reply) for side, reply in replies.items()}
    return finding | _rated(partial(judge.pair_judge, endpoint, scenario, replies, seed=seed)) if endpoint else finding


def _rated(ask: Task) -> Json:
    try:
        return {"rating": ask()}
    except ModelError as error:
        return {"error": str(error)}
