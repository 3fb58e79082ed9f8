"""Vectors from the agent's provider. Knowledge is the operator's, so a contact's own provider is never asked."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import replace

import numpy
from django.db import transaction

from replyqa import llm
from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_endpoint
from replyqa.core.jobs import Retry, job_enqueue
from replyqa.core.leases import Lease
from replyqa.knowledge.index import Index, Scores
from replyqa.knowledge.models import Edition, Vector
from safety.deidentify import mask

logger = logging.getLogger(__name__)

EMBED_JOB = "knowledge.embed"
ENTRIES_PER_RUN = 200
EMBEDDED_BYTES = 1400  # Within 512 tokens, the smallest common limit, in Chinese and in English.
QUERY_SECONDS = 3  # A customer is waiting, and the search by words needs nobody.
RETRY_SECONDS = 60


def embedder_of(agent: Agent) -> llm.Endpoint | None:
    endpoint = agent_endpoint(agent)
    return endpoint if endpoint and endpoint.embedding_model else None


def cosines_to(text: str, agent: Agent, index: Index) -> Scores | None:
    """How close each entry is to the text, or None if that can't be told now."""
    endpoint = embedder_of(agent)
    if endpoint is None or not text.strip() or not (matrix := index.vectors(endpoint.embedding_model)).size:
        return None
    try:
        [query] = _embedded(replace(endpoint, timeout=min(endpoint.timeout, QUERY_SECONDS)), [mask(text)])
    except llm.ModelError as error:
        logger.warning("Embedding failed (%s), so knowledge is searched by its words alone", error.kind)
        return None
    # A vector of another size is from a different model that goes by the same name.
    return matrix @ query if query.size == matrix.shape[1] else None


def knowledge_embed(lease: Lease) -> None:
    """Embed some of the entries that lack a vector, and ask for another run until none does."""
    edition = Edition.objects.select_related("agent__provider").get(agent=lease.subject)
    agent, endpoint = edition.agent, embedder_of(edition.agent)
    if endpoint is None:
        return
    model = endpoint.embedding_model
    vectors = Vector.objects.filter(agent=agent)
    done = set(vectors.filter(model=model).values_list("digest", flat=True))
    missing = {digest: key for key, digest in agent.knowledge.values_list("pk", "digest") if digest not in done}
    entries = list(agent.knowledge.filter(pk__in=list(missing.values())[:ENTRIES_PER_RUN]))
    try:
        made = _embedded_or_refused(endpoint, [f"{entry.title}\n{entry.text}".strip() for entry in entries])
    except llm.ModelError as error:
        logger.warning("Embedding the knowledge of agent %s failed: %s", agent.pk, error)
        raise Retry(RETRY_SECONDS) from None
    with transaction.atomic():
        present = Edition.objects.select_for_update().get(agent=agent)
        lease.confirm()
        Vector.objects.bulk_create(
            Vector(agent=agent, model=model, digest=entry.digest, values=values)
            for entry, values in zip(entries, made, strict=True)
        )
        if len(missing) > ENTRIES_PER_RUN or present.stamp != edition.stamp:
            job_enqueue(EMBED_JOB, agent.pk)
            return
        vectors.exclude(model=model, digest__in=agent.knowledge.values("digest")).delete()
        # Only now do searches load the vectors: doing so after every run would slow each turn meanwhile.
        Edition.objects.filter(agent=agent).update(stamp=uuid.uuid4(), embedded_with=model)


def _embedded_or_refused(endpoint: llm.Endpoint, texts: Sequence[str]) -> list[bytes]:
    """A text that the provider's content filter refuses gets no vector, and holds up no other."""
    try:
        return [vector.tobytes() for vector in _embedded(endpoint, texts)]
    except llm.ModelError as error:
        if error.kind != "filtered":
            raise
    if len(texts) == 1:
        return [b""]
    half = len(texts) // 2
    return _embedded_or_refused(endpoint, texts[:half]) + _embedded_or_refused(endpoint, texts[half:])


def _embedded(endpoint: llm.Endpoint, texts: Sequence[str]) -> list[Scores]:
    beginnings = [text.encode()[:EMBEDDED_BYTES].decode(errors="ignore") for text in texts]
    vectors = [numpy.array(vector, dtype="<f4") for vector in llm.embed(endpoint, beginnings)]
    return [vector / (float(numpy.linalg.norm(vector)) or 1) for vector in vectors]
