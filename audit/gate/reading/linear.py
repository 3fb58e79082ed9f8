"""A linear model over a text's words, for the two judgements that no word list can make. Its weights are data.

`benchmarks/gate_models.py` trains and cross-validates them.
"""

import json
from collections.abc import Iterable
from itertools import pairwise
from math import exp, fsum
from pathlib import Path

from audit.gate.lazy import by_word, lazy
from audit.gate.lexicon.words import stem
from audit.gate.reading.passage import Clause


class LinearModel:
    def __init__(self, name: str) -> None:
        self.path = Path(__file__).parents[1] / "lexicon" / f"{name}.json"

    @lazy
    def weights(self) -> dict[str, float]:
        return dict(json.loads(self.path.read_text(encoding="utf-8")))

    def chance(self, features: set[str]) -> float:
        total = fsum(filter(None, map(self.weights.get, features)))
        return 1 / (1 + exp(-max(total, -50)))


def word_features(clauses: Iterable[Clause]) -> set[str]:
    """Each word and each pair of words, and "*", which every text has."""
    found = {"*"}
    for clause in clauses:
        words = list(map(_feature_of, clause.words))
        found.update(words[1:-1], map(" ".join, pairwise(words)))
    return found


@by_word
def _feature_of(word: str) -> str:
    return "0" if word[0].isdigit() else stem(word) if "a" <= word < "{" else word
