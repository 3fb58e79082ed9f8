from audit import gate
from audit.gate.reading.rereading import read_passage
from benchmarks.gate_accuracy import DATA, read_cases
from tests.gate.cases import case, tool


def test_reading_each_text_once_changes_no_verdict():
    repeated = "It is $5. Which colour would you like?"
    cases = [*read_cases([DATA / "dev.jsonl"]), case("price?", repeated, "price?", repeated)]
    afresh = [gate.verify(one) for one in cases]
    with gate.reading_once():
        assert [gate.verify(one) for one in cases * 2] == afresh * 2


def test_a_verdict_is_used_again_only_for_the_very_same_case_and_policy():
    pen = {"price": 5}
    priced = case("price?", "It is $5. Order it online.", evidence=[tool("pen", pen)])
    with gate.reading_once():
        first = gate.verify(priced)
        assert first.passed
        assert gate.verify(priced) is first
        assert not gate.verify(priced, gate.Policy(max_english_words=3)).passed
        assert gate.verify(priced).passed
        pen["price"] = 6
        assert not gate.verify(priced).passed


def test_no_text_is_kept_afterwards():
    with gate.reading_once():
        kept = read_passage("hello", "customer", None)
        assert read_passage("hello", "customer", None) is kept
    assert read_passage("hello", "customer", None) is not kept
