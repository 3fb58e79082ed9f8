from replyqa.core.celery import Queue
from replyqa.core.jobs import Retry, job
from replyqa.core.leases import Lease
from replyqa.privacy.retention import expired_erase


@job("privacy.erase_expired", queue=Queue.BACKGROUND, every=3600)
def erase_expired(lease: Lease) -> None:
    if expired_erase():
        raise Retry(1)
