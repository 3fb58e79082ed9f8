from audit import gate
from audit.gate.reading.rereading import read_passage
from benchmarks.gate_accuracy import DATA, read_cases
from tests.gate.cases import case


def test_reading_each_text_once_changes_no_verdict():
    repeated = "It is $5. Which colour would you like?"
    cases = [*read_cases([DATA / "dev.jsonl"]), case("price?", repeated, "price?", repeated)]
    afresh = [gate.verify(one) for one in cases]
    with gate.reading_once():
        assert [gate.verify(one) for one in cases * 2] == afresh * 2


def test_no_text_is_kept_afterwards():
    with gate.reading_once():
        kept = read_passage("hello", "customer", None)
        assert read_passage("hello", "customer", None) is kept
    assert read_passage("hello", "customer", None) is not kept
