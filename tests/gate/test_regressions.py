"""The labelled cases that the gate was tuned on. It gets each right, but for those listed as known."""

import pytest

from benchmarks.gate_accuracy import DATA, read_cases, score

KNOWN = {line.split()[0] for line in (DATA / "known.txt").read_text(encoding="utf-8").splitlines()[1:]}


@pytest.mark.parametrize("path", sorted(DATA.glob("*.jsonl")), ids=lambda path: path.stem)
def test_only_the_known_cases_are_wrong(path):
    cases = list(read_cases([path]))
    tally = score(cases)["all"]
    assert {*tally.missed, *tally.blocked} == KNOWN & {case["id"] for case in cases}
