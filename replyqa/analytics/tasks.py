from replyqa.analytics.rollups import rollups_refresh
from replyqa.core.celery import Queue
from replyqa.core.jobs import Retry, job
from replyqa.core.leases import Lease

ROLL_UP_JOB = "analytics.roll_up"


@job(ROLL_UP_JOB, queue=Queue.BACKGROUND, every=60)
def roll_up(lease: Lease) -> None:
    if rollups_refresh(lease=lease):
        raise Retry(1)
