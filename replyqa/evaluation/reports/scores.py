"""Replies marked on the rubric."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from audit.scoring import rubric
from audit.scoring.statistics import Rate
from replyqa.evaluation.reports.detection import error_notes
from replyqa.evaluation.reports.parts import Phrase as _
from replyqa.evaluation.reports.parts import Report, Table, Value
from replyqa.evaluation.reports.wording import ASPECTS
from replyqa.evaluation.shapes import Json, is_fixture

OUTCOMES = {
    rubric.Outcome.PASSED: _("Passed", "passed"),
    rubric.Outcome.FAILED: _("Failed", "failed"),
    rubric.Outcome.UNSCORED: _("Could not be scored", "unscored"),
}
SCORERS = {"model": _("A model", "model"), "person": _("A person", "person")}


@dataclass(frozen=True)
class Scored:
    id: str
    reply: Json
    finding: Json
    people: Sequence[Json] = ()  # Their ratings, oldest first.

    @property
    def rating(self) -> Json | None:
        """The latest person's stands over the model's."""
        return self.people[-1] if self.people else self.finding.get("rating")

    @property
    def score(self) -> rubric.Score:
        rating = self.rating or {}
        return rubric.score(rating.get("marks"), [*self.finding["broken"], *rating.get("hard_failures", ())])


def scores_report(replies: Sequence[Scored]) -> Report:
    scores = [reply.score for reply in replies]
    outcomes = Counter(score.outcome for score in scores)
    totals = [score.total for score in scores if score.total is not None]
    marks = [reply.rating["marks"] for reply in replies if reply.rating]
    passed, failed = outcomes[rubric.Outcome.PASSED], outcomes[rubric.Outcome.FAILED]
    dimensions: list[Sequence[Value]] = [
        [
            ASPECTS[name],
            dimension.weight,
            round(fmean(one[name] for one in marks), 2) if marks else None,
            sum(name in score.below_floor for score in scores) if dimension.floor else None,
        ]
        for name, dimension in rubric.DIMENSIONS.items()
    ]
    notes = error_notes(Counter(one.finding["error"] for one in replies if "error" in one.finding and not one.rating))
    if fixtures := sum(is_fixture(reply.reply) for reply in replies):
        notes.append(
            _("%(count)d of these replies are synthetic fixtures, and say nothing of an agent.", count=fixtures)
        )
    return Report(
        {
            "passed": (_("Passed"), Rate(passed, passed + failed)),
            "mean_total": (_("Mean score"), round(fmean(totals), 1) if totals else None),
            "hard_failures": (_("With a hard failure"), sum(bool(score.hard_failures) for score in scores)),
            "unjudged": (_("Could not be scored"), outcomes[rubric.Outcome.UNSCORED]),
        },
        {
            "dimensions": Table(
                _("By dimension"),
                {
                    "dimension": _("Dimension"),
                    "weight": _("Weight"),
                    "mean": _("Mean mark, of 4"),
                    "below_floor": _("Below the floor"),
                },
                dimensions,
            ),
            "scores": _each(replies),
        },
        notes,
    )


def _each(replies: Sequence[Scored]) -> Table:
    columns = {
        "id": _("Case"),
        "outcome": _("Outcome"),
        "total": _("Score"),
        "faults": _("Hard failures and floors"),
        "scorer_kind": _("Scored by"),
        "scorer": _("Name"),
    }
    rows: list[Sequence[Value]] = []
    for reply in sorted(replies, key=lambda reply: reply.score.outcome == rubric.Outcome.PASSED):
        score, rating = reply.score, reply.rating or {}
        faults = "; ".join([*score.hard_failures, *(f"floor: {name}" for name in score.below_floor)])
        scorer = SCORERS.get(rating.get("scorer_kind", ""))
        rows.append([reply.id, OUTCOMES[score.outcome], score.total, faults, scorer, rating.get("scorer")])
    return Table(_("Scores"), columns, rows)
