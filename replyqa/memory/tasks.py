from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.core.leases import Lease
from replyqa.memory.extraction import conversation_remember
from replyqa.memory.services import EXTRACT_JOB


@job(EXTRACT_JOB, queue=Queue.BACKGROUND)
def extract(lease: Lease) -> None:
    conversation_remember(lease)
