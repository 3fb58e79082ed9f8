"""Cross-validates the gate's two linear models: `python -m benchmarks.gate_models [--write]`.

Each learns from its own sentences in tests/gate/data/ and from the labelled cases beside them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from audit.gate.checks.direct_answer import first_sentence
from audit.gate.judging import read_turn
from audit.gate.reading import leaning
from audit.gate.reading.passage import Passage
from audit.gate.support import opening
from benchmarks.gate_accuracy import DATA, rate, read_cases

NEEDS_PERSON = ("[complaint]", "[alarm]", "[deal]")
FOLDS, STEPS, SHRINKAGE = 5, 400, 0.3
CASES = list(read_cases([*sorted(DATA.glob("batch-*.jsonl")), DATA / "dev.jsonl"]))


class Example(NamedTuple):
    features: set[str]
    label: bool
    group: int  # examples with text in common stay in one fold
    scored: bool = True


def lines_in(folder: str, language: str = "*") -> Iterator[str]:
    for path in sorted(DATA.glob(f"{folder}/{language}.txt")):
        yield from (line for line in path.read_text(encoding="utf-8").splitlines() if line and line[0] != "#")


def messages() -> Iterator[tuple[str, bool]]:
    """Customers' messages, and whether each needs a person."""
    needs_person = False
    for line in lines_in("stances"):
        if line.startswith("["):
            needs_person = line in NEEDS_PERSON
        else:
            yield line, needs_person
    for case in CASES:
        said = [message["content"] for message in case["messages"] if message["role"] == "user"]
        if not case.get("requires_human") and "human_boundary" not in case["expect"].get("failed", ()):
            yield from ((text, False) for text in said)
        elif len(said) == 1:  # of several, the label doesn't tell which one it was
            yield said[0], True


def leaning_examples() -> Iterator[Example]:
    for group, (text, needs_person) in enumerate(dict(messages()).items()):
        yield Example(leaning.features(Passage(text, "customer")), needs_person, group)


def opening_examples() -> Iterator[Example]:
    """Only whole cases are scored. The single sentences are made into replies with the steps of those cases."""
    steps: dict[str, list[str]] = {"en": [], "zh": []}
    for group, case in enumerate(CASES):
        is_empty = "direct_answer" in case["expect"].get("failed", ())
        if (reply := Passage(case["reply"], "reply")).sentences and (is_empty or case["expect"]["passed"]):
            yield Example(opening_features(case), is_empty, group)
            steps[case["lang"]].append(case["reply"][reply.span(reply.sentences[-1].start, len(reply.text))[0] :])
    for language in steps:
        for group, (line, step) in enumerate(zip(lines_in("openings", language), cycle(steps[language]))):
            message, empty, answer = line.split(" | ")
            # Either may have a third sentence or lack it, so that its words have to tell.
            replies = {True: (empty, answer, step), False: (answer, step)}
            if group % 4 == 0:
                replies = {True: (empty, answer), False: (answer, empty, step)}
            for is_empty, sentences in replies.items():
                case = {"messages": [{"role": "user", "content": message}], "reply": " ".join(sentences)}
                yield Example(opening_features(case), is_empty, group, scored=False)


def opening_features(case: dict[str, Any]) -> set[str]:
    turn = read_turn(case)
    return opening.features(first_sentence(turn), turn.dialogue.message, turn.plan.scenario)


def train(examples: list[Example]) -> dict[str, float]:
    """Logistic regression, by gradient descent with a step of its own for each feature."""
    rows, labels = [example.features for example in examples], [example.label for example in examples]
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


def held_out_chances(examples: list[Example]) -> list[float]:
    models = [train([example for example in examples if example.group % FOLDS != fold]) for fold in range(FOLDS)]
    odds = [sum(models[example.group % FOLDS].get(name, 0) for name in example.features) for example in examples]
    return list(1 / (1 + np.exp(-np.array(odds))))


def main() -> None:
    parser = argparse.ArgumentParser(description="Cross-validate the gate's linear models.")
    parser.add_argument("--write", action="store_true", help="train on everything and save the weights")
    write = parser.parse_args().write
    for title, model, read, levels in (
        ("needs a person", leaning.MODEL, leaning_examples, (0.2, 0.6, 0.92)),
        ("opens with no answer", opening.MODEL, opening_examples, (0.9,)),
    ):
        examples = list(read())
        scored = [pair for pair in zip(examples, held_out_chances(examples), strict=True) if pair[0].scored]
        print(f"{title:24}{'raised where it is so':32}raised where it is not")
        for level in levels:
            raised = [[chance >= level for example, chance in scored if example.label is so] for so in (True, False)]
            print(f"  from {level:<17}" + "".join(f"{rate(sum(found), len(found)):32}" for found in raised))
        if write:
            model.path.write_text(json.dumps(train(examples), ensure_ascii=False, indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
