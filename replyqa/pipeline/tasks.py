from replyqa.core.celery import Queue
from replyqa.core.jobs import job, job_enqueue
from replyqa.core.leases import Lease
from replyqa.core.logs import logging_turn
from replyqa.pipeline.analysis import LATE_ANALYSIS_JOB, turn_analyse, turn_analyse_late
from replyqa.pipeline.answer import turn_answer
from replyqa.pipeline.ending import turn_load
from replyqa.pipeline.intake import ANALYSE_JOB, ANSWER_JOB
from replyqa.pipeline.models import Turn
from replyqa.pipeline.regeneration import draft_write_again
from replyqa.review.actions import WRITE_AGAIN_JOB
from replyqa.review.decisions import REGENERATE_JOB


@job(ANALYSE_JOB, queue=Queue.URGENT)
def analyse(lease: Lease) -> None:
    """A waiting caller does the whole turn under this job, so after a crash the turn may be at any stage."""
    turn = turn_load(lease.subject)
    if turn.state == Turn.State.ANALYSING:
        with logging_turn(turn.uid):
            turn_analyse(turn, lease)
    if turn.state == Turn.State.DRAFTING:
        job_enqueue(ANSWER_JOB, turn.pk)


@job(ANSWER_JOB, queue=Queue.REPLIES)
def answer(lease: Lease) -> None:
    turn = turn_load(lease.subject)
    if turn.state == Turn.State.DRAFTING:
        with logging_turn(turn.uid):
            turn_answer(turn, lease)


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
