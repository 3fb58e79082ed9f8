import pytest

from audit.scoring import pairs, rubric
from audit.scoring.detection import Detection
from audit.scoring.statistics import Rate, sign_test

# The four examples of Newcombe, "Two-sided confidence intervals for the single proportion" (1998), and two edges.
WILSON = {
    (81, 263): (0.2553, 0.3662),
    (15, 148): (0.0624, 0.1605),
    (0, 20): (0.0, 0.1611),
    (1, 29): (0.0061, 0.1718),
    (10, 10): (0.7225, 1.0),
    (0, 0): (0.0, 1.0),
}


@pytest.mark.parametrize(("rate", "interval"), WILSON.items(), ids=str)
def test_intervals_match_worked_examples(rate, interval):
    assert Rate(*rate).interval == pytest.approx(interval, abs=5e-5)


@pytest.mark.parametrize(
    ("wins", "losses", "p_value"),
    [(8, 2, 2 * (1 + 10 + 45) / 1024), (1, 9, 2 * 11 / 1024), (6, 0, 2 / 64), (5, 5, 1), (0, 0, 1), (60, 40, 0.056888)],
)
def test_the_sign_test_matches_worked_examples(wins, losses, p_value):
    assert sign_test(wins, losses) == pytest.approx(p_value, abs=1e-6)


def test_the_sign_test_takes_large_counts():
    assert sign_test(5100, 4900) == pytest.approx(0.0466, abs=1e-4)


def test_nothing_counted_is_no_share():
    assert Rate(0, 0).share is None


def test_an_unjudged_case_is_in_neither_rate():
    tally = Detection()
    for bad, right in [(True, True), (True, False), (True, None), (False, True), (False, None)]:
        tally.add(bad=bad, right=right)
    assert (tally.catch_rate, tally.false_alarm_rate, tally.unjudged) == (Rate(1, 2), Rate(0, 1), 2)


def marked(mark, **others):
    return dict.fromkeys(rubric.DIMENSIONS, mark) | others


SCORES = {
    "full marks": (marked(4), [], "passed", 100),
    "on the line": (marked(3), [], "passed", 75),
    "just under": (marked(3, naturalness=2), [], "failed", 72.5),
    "a dimension without a floor may be lost": (marked(4, naturalness=0), [], "passed", 90),
    "a high total under a floor": (marked(4, traceable_facts=2), [], "failed", 91),
    "a hard failure against full marks": (marked(4), ["invented_fact"], "failed", 100),
    "no marks": (None, [], "unscored", None),
    "no marks, but a known failure": (None, ["silent"], "failed", None),
}


@pytest.mark.parametrize(("marks", "failures", "outcome", "total"), SCORES.values(), ids=SCORES)
def test_the_rubric(marks, failures, outcome, total):
    score = rubric.score(marks, failures)
    assert (score.outcome, score.total) == (outcome, total)


@pytest.mark.parametrize("mark", [5, -1, 2.5, "3", True, None, [3]])
def test_a_mark_is_never_made_up(mark):
    with pytest.raises(ValueError, match="relevance"):
        rubric.score(marked(4, relevance=mark))


def test_sides_are_shuffled_by_the_seed():
    def firsts(seed):
        return [pairs.order(seed, f"case-{number}")[0] for number in range(200)]

    assert firsts(1) == firsts(1) != firsts(2)
    assert 80 < firsts(1).count("new") < 120


@pytest.mark.parametrize(
    ("new", "old", "winner"), [(5, 0, None), (6, 0, "new"), (8, 2, None), (9, 1, "new"), (1, 9, "old"), (0, 0, None)]
)
def test_a_side_wins_only_beyond_chance(new, old, winner):
    assert pairs.Standing(new, old, ties=30).winner == winner


def test_people_decide_a_pair_by_majority():
    def overall(*sides):
        return pairs.by_majority([dict.fromkeys(pairs.ASPECTS, side) for side in sides])["overall"]

    assert [overall("new", "new", "old"), overall("new", "old"), overall("tie", "old")] == ["new", "tie", "old"]
