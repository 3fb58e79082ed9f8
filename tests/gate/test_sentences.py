"""Many ways to say one thing, each judged alone."""

import pytest

from benchmarks.gate_accuracy import DATA
from tests.gate.cases import case, result

_, *BLOCKS = (DATA / "sentences.txt").read_text(encoding="utf-8").strip().split("\n\n")
SENTENCES = {lines[0].strip("[]"): lines[1:] for lines in map(str.splitlines, BLOCKS)}


@pytest.mark.parametrize("heading", SENTENCES)
def test_each_sentence_gets_the_outcome_of_its_heading(heading):
    check, outcome = heading.split()
    wrong = [text for text in SENTENCES[heading] if result(check, case("...", text)).passed != (outcome == "passes")]
    assert wrong == []
