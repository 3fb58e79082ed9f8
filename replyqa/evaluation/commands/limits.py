"""Holding a report to the limits that a command was given."""

from collections.abc import Iterator, Mapping
from typing import Any

from audit.scoring.pairs import NEW, OLD
from audit.scoring.statistics import Rate
from replyqa.evaluation.reports.parts import Report

WITHIN_LIMITS, OUTSIDE_LIMITS, BAD_INPUT, INCOMPLETE = 0, 1, 2, 3
LIMITS = (
    "min_catch",
    "max_false_alarms",
    "min_pass",
    "require_win",
    "max_regressions",
    "max_flips",
    "max_stopped",
    "max_unjudged",
)

Objection = tuple[int, str]


def limits_of(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in LIMITS if options.get(name) is not None}


def conclusion(report: Report, limits: Mapping[str, Any]) -> tuple[int, list[str]]:
    """The exit code and the reasons for it. A known failure outranks a gap."""
    objections = [*_of_rates(report, limits), *_of_counts(report, limits), *_of_pairs(report, limits)]
    return min((code for code, _ in objections), default=WITHIN_LIMITS), [reason for _, reason in objections]


def _of_rates(report: Report, limits: Mapping[str, Any]) -> Iterator[Objection]:
    for limit, figure in (
        ("min_catch", "caught"),
        ("max_false_alarms", "false_alarms"),
        ("min_pass", "passed"),
        ("max_stopped", "stopped"),
    ):
        if limit not in limits:
            continue
        rate: Rate = report[figure]
        option = f"--{limit.replace('_', '-')} {limits[limit]:g}"
        excess = round(100 * rate.count - limits[limit] * rate.total, 6)
        if not rate.total:
            yield INCOMPLETE, f"Nothing was judged that {option} could apply to."
        elif excess < 0 if limit.startswith("min") else excess > 0:
            yield OUTSIDE_LIMITS, f"{report.figures[figure][0].worded()}: {rate.share:.1%}, against {option}."


def _of_counts(report: Report, limits: Mapping[str, Any]) -> Iterator[Objection]:
    if "mistakes" in report.figures and report["mistakes"] and not limits.keys() & {"min_catch", "max_false_alarms"}:
        yield OUTSIDE_LIMITS, f"Mistakes: {report['mistakes']}."
    if "max_flips" in limits and report["flips"].count > limits["max_flips"]:
        yield OUTSIDE_LIMITS, f"Flips: {report['flips'].count}, against --max-flips {limits['max_flips']}."
    if "unjudged" in report.figures and report["unjudged"] > limits.get("max_unjudged", 0):
        yield INCOMPLETE, f"{report.figures['unjudged'][0].worded()}: {report['unjudged']}."
    if "max_stopped" in limits and report["bad_lines"]:
        yield INCOMPLETE, f"Lines that could not be read: {report['bad_lines']}."


def _of_pairs(report: Report, limits: Mapping[str, Any]) -> Iterator[Objection]:
    if "winner" not in report.figures:
        return
    winner, most = report["winner"].code, limits.get("max_regressions")
    if not report["pairs"]:
        yield INCOMPLETE, "No pair counts, so nothing can be concluded."
    elif winner == OLD:
        yield OUTSIDE_LIMITS, "The old replies win."
    elif limits.get("require_win") and winner != NEW:
        yield OUTSIDE_LIMITS, "The new replies do not win."
    if most is None and report["newly_broken"]:
        yield OUTSIDE_LIMITS, f"New replies that break a constraint which the old ones kept: {report['newly_broken']}."
    elif most is not None and report["regressions"] > most:
        yield OUTSIDE_LIMITS, f"Regressions: {report['regressions']}, against --max-regressions {most}."
