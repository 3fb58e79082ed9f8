from audit.events import SYSTEM
from replyqa.agents.models import Agent
from replyqa.configuration.services import HEIRS_JOB, agent_version_record
from replyqa.core.celery import Queue
from replyqa.core.jobs import job
from replyqa.core.leases import Lease


@job(HEIRS_JOB, queue=Queue.BACKGROUND)
def record_heirs_versions(lease: Lease) -> None:
    """They already have their parent's new settings. There may be thousands, so their versions follow here."""
    for heir in Agent.objects.filter(parent=lease.subject).only("pk"):
        agent_version_record(agent=heir, actor=SYSTEM)
