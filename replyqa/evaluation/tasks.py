from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.core.leases import Lease
from replyqa.evaluation.runs import RUN_JOB
from replyqa.evaluation.work import run_work


@job(RUN_JOB, queue=Queue.BACKGROUND)
def run(lease: Lease) -> None:
    run_work(lease)
