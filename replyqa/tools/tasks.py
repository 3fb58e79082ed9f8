from replyqa.core.celery import Queue
from replyqa.core.jobs import Retry, job
from replyqa.core.leases import Lease
from replyqa.tools.calls import EXPIRE_JOB, call_expire
from replyqa.tools.models import ToolCall


@job(EXPIRE_JOB, queue=Queue.DELIVERIES)
def expire(lease: Lease) -> None:
    call = ToolCall.objects.get(pk=lease.subject)
    call_expire(call=call)
    if call.status == ToolCall.Status.RUNNING:
        raise Retry(1)
