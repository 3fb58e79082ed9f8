"""Reading a run's results into its report."""

from replyqa.evaluation.models import Result, Run
from replyqa.evaluation.reports.detection import gate_report, safety_report
from replyqa.evaluation.reports.pairs import Pair, pairs_report
from replyqa.evaluation.reports.parts import Report
from replyqa.evaluation.reports.replies import drafts_report, replay_report
from replyqa.evaluation.reports.scores import Scored, scores_report
from replyqa.evaluation.shapes import Json
from replyqa.evaluation.steps import content, sides


def run_about(run: Run) -> Json:
    return {"run": run.pk, "kind": run.kind, "status": run.status, "content_hashes": run.content_hashes}


def run_report(run: Run) -> Report | None:
    """None until the run is done. So a report is never of a part, and reviewers can't learn the sides from it."""
    if run.status != Run.Status.DONE:
        return None
    if run.kind == Run.Kind.REPLAY:
        findings = [(str(uid), finding) for uid, finding in run.results.values_list("turn__uid", "finding")]
        return replay_report(findings, version=run.agent_version)
    if run.kind == Run.Kind.DRAFT:
        return drafts_report(list(run.results.values_list("case__key", "finding")))
    if run.kind in (Run.Kind.GATE, Run.Kind.SAFETY):
        judged = run.results.values_list("case__content", "finding")
        return gate_report(judged) if run.kind == Run.Kind.GATE else safety_report(judged)
    results = run.results.select_related("case", "old", "new").prefetch_related("ratings")
    if run.kind == Run.Kind.SCORE:
        return scores_report([scored(result) for result in results])
    return pairs_report([Pair(str(result.case), sides(result), result.finding, _people(result)) for result in results])


def scored(result: Result) -> Scored:
    return Scored(str(result.case), content(result.new), result.finding, _people(result))


def _people(result: Result) -> list[Json]:
    return [rating.content for rating in result.ratings.all()]
