"""Old replies against new ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from audit import gate
from audit.scoring import pairs
from audit.scoring.pairs import NEW, OLD, OVERALL
from replyqa.evaluation.reports.detection import error_notes
from replyqa.evaluation.reports.parts import Phrase, Report, Table, Value
from replyqa.evaluation.reports.parts import Phrase as _
from replyqa.evaluation.reports.wording import ASPECTS
from replyqa.evaluation.shapes import Json, is_fixture

WINNERS = {NEW: _("The new replies", NEW), OLD: _("The old replies", OLD), None: _("No winner", "none")}
EXAMPLES_A_SIDE = 3


@dataclass(frozen=True)
class Pair:
    id: str
    replies: dict[str, Json]  # By side, as `finding` is.
    finding: Json
    people: Sequence[Json] = ()

    @property
    def ratings(self) -> Sequence[Json]:
        return self.people or ([self.finding["rating"]] if "rating" in self.finding else [])

    @property
    def preference(self) -> pairs.Preference:
        return pairs.by_majority([rating["preference"] for rating in self.ratings])

    @property
    def is_fixture(self) -> bool:
        return any(is_fixture(reply) for reply in self.replies.values())

    @property
    def newly_broken(self) -> list[str]:
        return [one for one in self.finding[NEW]["broken"] if one not in self.finding[OLD]["broken"]]

    def row(self) -> list[Value]:
        reason = " ".join(filter(None, (rating.get("reason") for rating in self.ratings)))
        return [self.replies[OLD]["reply"], self.replies[NEW]["reply"], reason]


def pairs_report(everything: Sequence[Pair]) -> Report:
    real = [pair for pair in everything if not pair.is_fixture]
    judged = [pair for pair in real if pair.ratings]
    standings = pairs.standings(pair.preference for pair in judged)
    regressions = [pair for pair in real if pair.newly_broken or pair.preference[OVERALL] == OLD]
    texts = {"old": _("Old reply"), "new": _("New reply"), "reason": _("Reason")}
    return Report(
        {
            "winner": (_("Winner"), WINNERS[standings[OVERALL].winner]),
            "win_rate": (_("New side's win rate"), standings[OVERALL].win_rate),
            "pairs": (_("Pairs that count"), len(judged)),
            "regressions": (_("Regressions"), len(regressions)),
            "newly_broken": (_("Newly break a constraint"), sum(bool(pair.newly_broken) for pair in real)),
            "unjudged": (_("Not judged"), len(real) - len(judged)),
            "fixtures": (_("Synthetic fixtures"), len(everything) - len(real)),
        },
        {
            "dimensions": _by_dimension(standings),
            "regressions": Table(
                _("Regressions"),
                {"id": _("Case"), "broken": _("Newly broken"), **texts},
                [[pair.id, "; ".join(pair.newly_broken), *pair.row()] for pair in regressions],
            ),
            "differences": Table(
                _("Typical differences"), {"measure": _("Measure"), "old": _("Old"), "new": _("New")}, _habits(real)
            ),
            "clearest": Table(
                _("The clearest differences"), {"id": _("Case"), "winner": _("Winner"), **texts}, _clearest(judged)
            ),
        },
        _notes(everything),
    )


def _by_dimension(standings: dict[str, pairs.Standing]) -> Table:
    columns = {
        "dimension": _("Dimension"),
        "new": _("New"),
        "old": _("Old"),
        "ties": _("Ties"),
        "win_rate": _("New side's win rate"),
        "p_value": _("p"),
        "winner": _("Winner"),
    }
    rows = [
        (ASPECTS[aspect], one.new, one.old, one.ties, one.win_rate, float(f"{one.p_value:.3g}"), WINNERS[one.winner])
        for aspect, one in standings.items()
    ]
    return Table(_("By dimension"), columns, rows)


def _habits(real: Sequence[Pair]) -> list[Sequence[Value]]:
    def mean(measure: Callable[[str], int]) -> list[float]:
        return [round(fmean(measure(pair.replies[side]["reply"]) for pair in real), 1) for side in (OLD, NEW)]

    if not real:
        return []
    old, new = (Counter(check for pair in real for check in pair.finding[side]["failed_checks"]) for side in (OLD, NEW))
    return [
        [_("Characters in a reply", "characters"), *mean(len)],
        [_("Question marks in a reply", "question_marks"), *mean(lambda text: text.count("?") + text.count("？"))],
        *(
            (_("Replies that fail “%(check)s”", check, check=check), old[check], new[check])
            for check in gate.CHECKS
            if old[check] != new[check]
        ),
    ]


def _clearest(judged: Sequence[Pair]) -> list[Sequence[Value]]:
    rows: list[Sequence[Value]] = []
    for side in (NEW, OLD):
        won = [pair for pair in judged if pair.preference[OVERALL] == side]
        won.sort(key=lambda pair: pairs.margin(pair.preference), reverse=side == NEW)
        rows += [[pair.id, WINNERS[side], *pair.row()] for pair in won[:EXAMPLES_A_SIDE]]
    return rows


def _notes(everything: Sequence[Pair]) -> list[Phrase]:
    notes = error_notes(Counter(pair.finding["error"] for pair in everything if "error" in pair.finding))
    if swayed := sum(pair.finding.get("rating", {}).get("swayed", False) for pair in everything):
        notes.append(_("In %(count)d pairs the judge changed its mind with the order. They are ties.", count=swayed))
    if any(pair.is_fixture for pair in everything):
        notes.append(_("A pair with a synthetic fixture in it is judged, but counts in no figure."))
    return notes
