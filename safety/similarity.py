"""How alike two messages are: by a provider's embeddings where there are any, else by character n-grams."""

import hashlib
import logging
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from django.db import IntegrityError, transaction

from safety.deidentify import mask
from safety.folding import fold
from safety.models import Embedding

logger = logging.getLogger(__name__)

Embed = Callable[[list[str]], list[list[float]]]

COMPARED_CHARACTERS = 400
# Below these, two texts share no more than chance gives. They keep noise out and are not tuned on any data.
NGRAM_FLOOR = 0.15
EMBEDDING_FLOOR = 0.3
# Vectors are made as searches need them, a few at a time, so that no search waits for a whole backlog.
NEW_VECTORS_PER_SEARCH = 29


def rank(
    text: str, candidates: Mapping[int, str], embed: Embed | None = None, embedding_model: str = ""
) -> list[tuple[int, float]]:
    """(assessment key, cosine) for each candidate that resembles `text`, closest first."""
    grams = _ngrams(text[:COMPARED_CHARACTERS])
    scores = {key: _cosine(grams, _ngrams(other[:COMPARED_CHARACTERS])) for key, other in candidates.items()}
    floor = NGRAM_FLOOR
    if embed and candidates:
        likeliest_first = {key: candidates[key] for key in sorted(scores, key=lambda key: -scores[key])}
        if by_meaning := _embedding_scores(text, likeliest_first, embed, embedding_model):
            scores, floor = by_meaning, EMBEDDING_FLOOR
    return sorted(((key, score) for key, score in scores.items() if score >= floor), key=lambda pair: -pair[1])


@lru_cache(maxsize=2048)
def _ngrams(text: str) -> frozenset[str]:
    """Characters and their pairs in Chinese; in other scripts, triples within each word."""
    grams: set[str] = set()
    for chinese, word in re.findall(r"([一-鿿]+)|([^\W一-鿿]+)", fold(text)):
        grams.update(chinese, _windows(chinese, 2), _windows(f" {word} ", 3))
    return frozenset(grams)


def _windows(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(len(text) - size + 1)]


def _cosine(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / (math.sqrt(len(first) * len(second)) or 1)


def _embedding_scores(text: str, candidates: Mapping[int, str], embed: Embed, model: str) -> dict[int, float]:
    import numpy

    digests = {key: hashlib.sha256(f"{model}\n{other}".encode()).hexdigest() for key, other in candidates.items()}
    stored = Embedding.objects.filter(assessment_id__in=digests).values_list("assessment_id", "digest", "vector")
    vectors = {key: bytes(vector) for key, digest, vector in stored if digests[key] == digest}
    missing = [key for key in candidates if key not in vectors][:NEW_VECTORS_PER_SEARCH]
    texts = [mask(one[:COMPARED_CHARACTERS]) for one in (text, *(candidates[key] for key in missing))]
    try:
        query, *fresh = numpy.array(embed(texts), dtype="<f4")
        made = {key: vector.tobytes() for key, vector in zip(missing, fresh, strict=True)}
    except Exception as error:
        logger.warning("Embedding failed (%s), so character n-grams are used.", type(error).__name__)
        return {}
    _store([Embedding(assessment_id=key, digest=digests[key], vector=vector) for key, vector in made.items()])
    # A vector of another size came from a different model that went by the same name.
    vectors = {key: vector for key, vector in (vectors | made).items() if len(vector) == query.nbytes}
    matrix = numpy.frombuffer(b"".join(vectors.values()), dtype="<f4").reshape(len(vectors), query.size)
    lengths = numpy.maximum(numpy.linalg.norm(matrix, axis=1) * numpy.linalg.norm(query), 1e-12)
    return dict(zip(vectors, (matrix @ query / lengths).tolist(), strict=True))


def _store(embeddings: Sequence[Embedding]) -> None:
    if embeddings:
        # An assessment may have been erased while the provider was answering.
        with suppress(IntegrityError), transaction.atomic():
            Embedding.objects.bulk_create(embeddings, ignore_conflicts=True)
