from django.db.models import F

from replyqa.core.celery import Queue
from replyqa.core.jobs import job, job_enqueue
from replyqa.core.leases import Lease
from replyqa.knowledge.embedding import EMBED_JOB, knowledge_embed
from replyqa.knowledge.models import Edition

CATCH_UP_JOB = "knowledge.catch_up"


@job(EMBED_JOB, queue=Queue.BACKGROUND)
def embed(lease: Lease) -> None:
    knowledge_embed(lease)


@job(CATCH_UP_JOB, queue=Queue.BACKGROUND, every=60)
def catch_up(lease: Lease) -> None:
    """Notice an embedding model that was set, or changed, after the knowledge was written."""
    model = "agent__provider__embedding_model"
    behind = Edition.objects.filter(**{f"{model}__gt": ""}).exclude(embedded_with=F(model))
    for agent_id in behind.values_list("agent", flat=True):
        job_enqueue(EMBED_JOB, agent_id)
