"""People as the judges."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import action, event_record
from audit.scoring import pairs, rubric
from replyqa.agents.models import User
from replyqa.core.errors import Conflict, InvalidInput
from replyqa.evaluation.models import Result, Run
from replyqa.evaluation.shapes import Json

RATED = action("evaluation.rated", _("Rated a reply or a pair"))


def takes_ratings(run: Run) -> bool:
    """A score can be corrected at any time. Votes end with the comparison, whose report shows the sides."""
    return run.status == Run.Status.AWAITING_REVIEWS or (run.kind, run.status) == (Run.Kind.SCORE, Run.Status.DONE)


def result_next(*, run: Run, user: User) -> Result | None:
    """One that nobody has rated. Each reviewer starts at another place, so that two seldom get the same."""
    unrated = list(run.results.filter(ratings=None).values_list("pk", flat=True))
    if not unrated:  # The last that waited may have been removed from their data set.
        Run.objects.filter(pk=run.pk, status=Run.Status.AWAITING_REVIEWS).update(status=Run.Status.DONE)
    return run.results.get(pk=unrated[user.pk * 7919 % len(unrated)]) if unrated else None


@transaction.atomic
def pair_rate(*, result: Result, user: User, choices: Mapping[str, object], reason: str = "") -> None:
    """`choices` name places on the screen, never sides: "first", "second" or "tie" for each aspect."""
    run = _locked(result)
    if run.kind != Run.Kind.COMPARE or not takes_ratings(run):
        raise Conflict("review_closed", gettext("This comparison takes no votes now."))
    if result.ratings.filter(user=user).exists():
        raise Conflict("already_rated", gettext("You have already judged this pair."))
    try:
        preference = pairs.unblind(choices, pairs.order(run.seed, str(result.case)))
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    _rate(run, result, user, {"preference": preference, "reason": reason})


@transaction.atomic
def reply_rate(
    *, result: Result, user: User, marks: Mapping[str, object], hard_failures: Sequence[str] = (), reason: str = ""
) -> None:
    """These marks stand over the model's and any earlier person's, which are kept."""
    run = _locked(result)
    if run.kind != Run.Kind.SCORE or not takes_ratings(run):
        raise Conflict("review_closed", gettext("This run takes no scores now."))
    try:
        content = {"marks": rubric.marks_checked(marks), "hard_failures": list(hard_failures), "reason": reason}
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    _rate(run, result, user, content)


def _locked(result: Result) -> Run:
    return Run.objects.select_for_update(no_key=True).get(pk=result.run_id)


def _rate(run: Run, result: Result, user: User, content: Json) -> None:
    result.ratings.create(user=user, content={"scorer_kind": "person", "scorer": user.username, **content})
    event_record(RATED, actor=user.actor, target=run, agent_key=run.agent_id, result=result.pk)
    if run.status == Run.Status.AWAITING_REVIEWS and not run.results.filter(ratings=None).exists():
        run.status = Run.Status.DONE
        run.save(update_fields=["status"])
