from django.db import transaction
from django.utils import timezone

from replyqa.conversations.models import Alert
from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.core.leases import Lease
from replyqa.core.signals import News, announced
from replyqa.review.actions import RUN_JOB, action_run
from replyqa.review.models import Draft


@job(RUN_JOB, queue=Queue.REPLIES)
def run_approved_action(lease: Lease) -> None:
    action_run(lease.subject, lease)


@job("review.announce_overdue", queue=Queue.DELIVERIES, every=30)
def announce_overdue(lease: Lease) -> None:
    """Say once of each waiting item that its deadline has passed."""
    for waiting in (Alert.objects.filter(status=Alert.Status.OPEN), Draft.objects.filter(status=Draft.Status.PENDING)):
        overdue = waiting.filter(due_at__lt=timezone.now(), overdue_announced=False)
        for item in overdue.select_related("conversation")[:500]:
            with transaction.atomic():
                if overdue.filter(pk=item.pk).update(overdue_announced=True):
                    announced.send(News.OVERDUE, conversation=item.conversation, subject=item)
