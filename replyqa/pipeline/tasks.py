from replyqa.core.celery import Queue
from replyqa.core.jobs import job, job_enqueue
from replyqa.core.leases import Lease
from replyqa.core.logs import logging_turn
from replyqa.pipeline.analysis import LATE_ANALYSIS_JOB, turn_analyse, turn_analyse_late
from replyqa.pipeline.answer import turn_answer
from replyqa.pipeline.burst import polling
from replyqa.pipeline.ending import turn_load, turn_reload
from replyqa.pipeline.intake import ANALYSE_JOB, ANSWER_JOB
from replyqa.pipeline.models import Turn
from replyqa.pipeline.regeneration import draft_write_again
from replyqa.pipeline.speculation import may_speculate, speculating
from replyqa.review.actions import WRITE_AGAIN_JOB
from replyqa.review.decisions import REGENERATE_JOB


@job(ANALYSE_JOB, queue=Queue.URGENT)
def analyse(lease: Lease) -> None:
    """A waiting caller does the whole turn under this job, so after a crash the turn may be at any stage."""
    turn = turn_load(lease.subject)
    if turn.state == Turn.State.ANALYSING:
        if lease.attempts == 1 and may_speculate(turn):
            job_enqueue(ANSWER_JOB, turn.pk)  # No thread that judges messages is kept waiting for a draft.
        with logging_turn(turn.uid):
            turn_analyse(turn, lease)
    if turn.state == Turn.State.DRAFTING:
        job_enqueue(ANSWER_JOB, turn.pk)


@job(ANSWER_JOB, queue=Queue.REPLIES)
def answer(lease: Lease) -> None:
    turn = turn_load(lease.subject)
    with logging_turn(turn.uid):
        if turn.state == Turn.State.ANALYSING:
            _answer_ahead(turn, lease)
        elif turn.state == Turn.State.DRAFTING:
            turn_answer(turn, lease)


def _answer_ahead(turn: Turn, lease: Lease) -> None:
    """If the verdict is long in coming this gives up, and `analyse` asks for the reply again."""
    with speculating(turn) as speculation:
        for _ in polling():
            if not Turn.objects.filter(pk=turn.pk, state=Turn.State.ANALYSING).exists():
                break
        turn_reload(turn)
        if turn.state == Turn.State.DRAFTING:
            turn_answer(turn, lease, speculation=speculation)


@job(LATE_ANALYSIS_JOB, queue=Queue.URGENT)
def analyse_late(lease: Lease) -> None:
    turn = turn_load(lease.subject)
    with logging_turn(turn.uid):
        turn_analyse_late(turn, lease)


@job(REGENERATE_JOB, queue=Queue.REPLIES)
def regenerate(lease: Lease) -> None:
    draft_write_again(lease.subject, lease)


@job(WRITE_AGAIN_JOB, queue=Queue.REPLIES)
def write_after_action(lease: Lease) -> None:
    draft_write_again(lease.subject, lease, after_action=True)
