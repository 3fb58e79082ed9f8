from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.delivery.outbox import PUSH_JOB
from replyqa.delivery.pushing import conversation_push

job(PUSH_JOB, queue=Queue.DELIVERIES)(conversation_push)
