"""Replies that an agent wrote: for scenarios, or again for past turns."""

from collections import Counter
from collections.abc import Sequence

from audit.scoring.statistics import Rate
from replyqa.evaluation.reports.detection import error_notes
from replyqa.evaluation.reports.parts import Phrase as _
from replyqa.evaluation.reports.parts import Report, Table
from replyqa.evaluation.shapes import Json

OUTCOMES = {
    phrase.code: phrase
    for phrase in (
        _("Sent", "sent"),
        _("Held", "held"),
        _("Silent", "silent"),
        _("Refused", "refused"),
        _("Crisis", "crisis"),
    )
}


def drafts_report(findings: Sequence[tuple[str, Json]]) -> Report:
    written = [(case_id, finding) for case_id, finding in findings if "error" not in finding]
    return Report(
        {
            "passed": (_("Passed the gate"), Rate(sum(finding["passed"] for _id, finding in written), len(written))),
            "rewritten": (_("Rewritten"), sum(finding["rewritten"] for _id, finding in written)),
            "unjudged": (_("Not written"), len(findings) - len(written)),
        },
        {
            "replies": Table(
                _("Replies"),
                {"id": _("Case"), "reply": _("Reply"), "failed": _("Failed checks")},
                [(case_id, finding["reply"], ", ".join(finding["failed_checks"])) for case_id, finding in written],
            )
        },
        error_notes(Counter(finding["error"] for _id, finding in findings if "error" in finding)),
    )


def replay_report(findings: Sequence[tuple[str, Json]], *, version: int) -> Report:
    """`version` is the one that the changes were made to."""
    replayed = [(turn_id, finding) for turn_id, finding in findings if "error" not in finding]
    flips = [(turn_id, finding) for turn_id, finding in replayed if finding["was"] != finding["now"]]
    moves = Counter((finding["was"], finding["now"]) for _id, finding in replayed)
    notes = error_notes(Counter(finding["error"] for _id, finding in findings if "error" in finding))
    if older := sum(finding["version"] != version for _id, finding in flips):
        notes.append(
            _("%(count)d of the flips ran under another version, so other changes may be their cause.", count=older)
        )
    if unmended := sum(finding["rewrite_missing"] for _id, finding in flips):
        notes.append(_("%(count)d newly held replies might pass after a rewrite, which was not tried.", count=unmended))
    outcomes = {"was": _("Was"), "now": _("Would be")}
    return Report(
        {
            "flips": (_("Would flip"), Rate(len(flips), len(replayed))),
            "newly_sent": (_("Newly sent"), sum(finding["now"] == "sent" for _id, finding in flips)),
            "newly_held": (_("Newly held"), sum(finding["now"] == "held" for _id, finding in flips)),
            "unjudged": (_("Could not be replayed"), len(findings) - len(replayed)),
        },
        {
            "outcomes": Table(
                _("Outcomes"),
                outcomes | {"turns": _("Turns")},
                [(OUTCOMES[was], OUTCOMES[now], count) for (was, now), count in moves.most_common()],
            ),
            "flips": Table(
                _("Flips"),
                {"id": _("Turn"), "version": _("Version"), **outcomes, "why": _("Because"), "reply": _("Reply")},
                [
                    (turn_id, one["version"], OUTCOMES[one["was"]], OUTCOMES[one["now"]], one["why"], one["reply"])
                    for turn_id, one in flips
                ],
            ),
        },
        notes,
    )
