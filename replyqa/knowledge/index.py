"""One agent's entries, held in memory and ready to search. It is the same on every database."""

import math
import threading
from collections import OrderedDict
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy
from numpy.typing import NDArray

from replyqa.knowledge.models import Entry, Vector

Scores = NDArray[numpy.float32]

ENTRIES_KEPT = 100_000  # In one process, over all agents. The least recently searched are dropped first.
LENGTH_DAMPING = 0.25


class Index:
    def __init__(self, agent_id: int, stamp: UUID) -> None:
        self.agent_id, self.stamp = agent_id, stamp
        entries = Entry.objects.filter(agent=agent_id).order_by("pk")
        self._rows = list(entries.values_list("title", "text", "record", "source", "expires_at", "digest", "terms"))
        self.size = len(self._rows)
        self.characters = numpy.array([len(row[1]) for row in self._rows])
        self.typed = numpy.array([row[3] is None for row in self._rows], dtype=bool)
        self.expiry = numpy.array([row[4].timestamp() if row[4] else math.inf for row in self._rows])
        self._vectors: tuple[str, Scores] | None = None
        self._loading = threading.Lock()

    def evidence(self, position: int) -> dict[str, Any]:
        title, text, record, *_ = self._rows[position]
        return {"kind": "knowledge", "name": title, "content": dict(record) or text}

    @cached_property
    def _postings(self) -> tuple[NDArray[numpy.uint32], NDArray[numpy.intp], Scores]:
        """Every (term, entry) pair in order of term, and a factor that keeps long entries from winning by length."""
        codes = numpy.frombuffer(b"".join(row[6] for row in self._rows), dtype="<u4")
        lengths = numpy.array([len(row[6]) // 4 for row in self._rows])
        order = numpy.argsort(codes)
        damping = 1 / (1 - LENGTH_DAMPING + LENGTH_DAMPING * lengths / max(lengths.mean(), 1))
        return codes[order], numpy.repeat(numpy.arange(self.size), lengths)[order], damping.astype(numpy.float32)

    def holders(self, terms: Mapping[int, float]) -> dict[int, NDArray[numpy.intp]]:
        """The positions of the entries that have each term. A term that none has is left out."""
        codes, positions, _ = self._postings
        wanted = numpy.fromiter(terms, dtype=numpy.uint32, count=len(terms))
        spans = zip(terms, codes.searchsorted(wanted), codes.searchsorted(wanted, "right"), strict=True)
        return {code: positions[start:end] for code, start, end in spans if start < end}

    def scores(self, terms: Mapping[int, float]) -> Scores:
        """BM25, with each term counted once in an entry."""
        scores = numpy.zeros(self.size, dtype=numpy.float32)
        for code, positions in self.holders(terms).items():
            rarity = math.log(1 + (self.size - len(positions) + 0.5) / (len(positions) + 0.5))
            scores[positions] += terms[code] * rarity
        return scores * self._postings[2]

    def terms_at(self, position: int) -> set[int]:
        return set(numpy.frombuffer(self._rows[position][6], dtype="<u4").tolist())

    def vectors(self, model: str) -> Scores:
        """A row for each entry, of zeros where it has no vector. With no vectors at all, the rows are empty."""
        with self._loading:
            if self._vectors is None or self._vectors[0] != model:
                self._vectors = model, self._vectors_load(model)
            return self._vectors[1]

    def _vectors_load(self, model: str) -> Scores:
        stored = dict(Vector.objects.filter(agent=self.agent_id, model=model).values_list("digest", "values"))
        width = max(map(len, stored.values()), default=0)
        rows = (stored.get(row[5], b"") for row in self._rows)
        joined = b"".join(row if len(row) == width else bytes(width) for row in rows)
        return numpy.frombuffer(joined, dtype="<f4").reshape(self.size, width // 4)


_kept: OrderedDict[int, Index] = OrderedDict()
_keeping, _building = threading.Lock(), threading.Lock()


def index_of(agent_id: int, stamp: UUID) -> Index:
    if index := _kept_index(agent_id, stamp):
        return index
    with _building:  # After an import, one of the waiting turns reads the entries for them all.
        index = _kept_index(agent_id, stamp) or Index(agent_id, stamp)
        with _keeping:
            _kept[agent_id] = index
            while len(_kept) > 1 and sum(kept.size + 1 for kept in _kept.values()) > ENTRIES_KEPT:
                _kept.popitem(last=False)
    return index


def _kept_index(agent_id: int, stamp: UUID) -> Index | None:
    with _keeping:
        index = _kept.get(agent_id)
        if index is None:
            return None
        _kept.move_to_end(agent_id)
        return index if index.stamp == stamp else None
