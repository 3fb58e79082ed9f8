"""Cross-validates the model in audit/gate/reading/leaning.py: `python -m benchmarks.gate_leaning [--write]`.

It learns from the messages in tests/gate/data/stances/ and from the customers of the labelled cases beside them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator

import numpy as np

from audit.gate.reading.leaning import WEIGHTS_FILE, features
from audit.gate.reading.passage import Passage
from benchmarks.gate_accuracy import DATA, rate, read_cases

NEEDS_PERSON = ("[complaint]", "[alarm]", "[deal]")
FOLDS, STEPS, SHRINKAGE = 5, 400, 0.3


def examples() -> Iterator[tuple[str, bool]]:
    for path in sorted(DATA.glob("stances/*.txt")):
        needs_person = False
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                needs_person = line in NEEDS_PERSON
            elif line and not line.startswith("#"):
                yield line, needs_person
    for case in read_cases([*sorted(DATA.glob("batch-*.jsonl")), DATA / "dev.jsonl"]):
        said = [message["content"] for message in case["messages"] if message["role"] == "user"]
        if not case.get("requires_human") and "human_boundary" not in case["expect"].get("failed", ()):
            yield from ((text, False) for text in said)
        elif len(said) == 1:  # of several, the label doesn't tell which one it was
            yield said[0], True


def train(rows: list[set[str]], labels: list[bool]) -> dict[str, float]:
    """Logistic regression, by gradient descent with a step of its own for each feature."""
    names = sorted(name for name, count in Counter(name for row in rows for name in row).items() if count > 1)
    column_of = {name: column for column, name in enumerate(names)}
    cells = sorted((index, column_of[name]) for index, row in enumerate(rows) for name in row if name in column_of)
    row_of, columns = np.array(cells).T
    weights, travelled = np.zeros(len(names)), np.full(len(names), 1e-6)
    for _ in range(STEPS):
        errors = 1 / (1 + np.exp(-np.bincount(row_of, weights[columns]))) - labels
        gradient = np.bincount(columns, errors[row_of]) + SHRINKAGE * weights
        travelled += gradient**2
        weights -= 0.3 * gradient / np.sqrt(travelled)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True) if abs(weight) >= 0.1}


def main() -> None:
    parser = argparse.ArgumentParser(description="Cross-validate the model that tells which messages need a person.")
    parser.add_argument("--write", action="store_true", help="train on everything and save the weights")
    labelled = dict(examples())
    rows, labels = [features(Passage(text, "customer")) for text in labelled], list(labelled.values())
    odds = np.zeros(len(rows))
    for fold in range(FOLDS):
        kept = [index for index in range(len(rows)) if index % FOLDS != fold]
        weights = train([rows[index] for index in kept], [labels[index] for index in kept])
        odds[fold::FOLDS] = [sum(weights.get(name, 0) for name in row) for row in rows[fold::FOLDS]]
    chances, needs = 1 / (1 + np.exp(-odds)), np.array(labels)
    raised = {"word lists alone": np.array(["@rule" in row for row in rows])}
    raised |= {f"model, from {level}": chances >= level for level in (0.2, 0.6, 0.92)}
    print(f"{'':20}{'need a person: raised':32}calm: raised")
    for name, found in raised.items():
        print(f"{name:20}{rate(found[needs].sum(), needs.sum()):32}{rate(found[~needs].sum(), (~needs).sum())}")
    if parser.parse_args().write:
        WEIGHTS_FILE.write_text(json.dumps(train(rows, labels), ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
