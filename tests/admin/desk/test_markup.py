import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit import gate
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.desk.markup import Finding, changes_between, stretches_of

CHANGES = {
    "a price in Chinese": ("书架只要980元。", "书架只要1280元。", "书架只要[980|1280]元。"),
    "a Chinese word": ("已经为您退款了", "可以为您申请退款", "[已经|可以]为您[|申请]退款[了|]"),
    "whole English words": ("It ships on Friday.", "It ships on Monday.", "It ships on [Friday|Monday]."),
    "a whole number": ("It is $1,299.50.", "It is $1,399.50.", "It is $[1,299.50|1,399.50]."),
    "a phrase stays in one piece": ("We will refund you.", "We may repay you.", "We [will refund|may repay] you."),
    "nothing changed": ("好", "好", "好"),
}


@pytest.mark.parametrize(("before", "after", "expected"), CHANGES.values(), ids=CHANGES)
def test_changes(before, after, expected):
    changes = changes_between(before, after)
    assert "".join(c.kept + (f"[{c.removed}|{c.added}]" if c.removed or c.added else "") for c in changes) == expected


@given(*[st.text("ab 1.好的😀\n'")] * 2)
def test_changes_lose_nothing_of_either_text(before, after):
    changes = changes_between(before, after)
    assert "".join(change.kept + change.removed for change in changes) == before
    assert "".join(change.kept + change.added for change in changes) == after


def test_overlapping_findings_are_cut_into_flat_stretches():
    findings = [Finding(1, "", "", True, [[2, 4]]), Finding(2, "", "", False, [[1, 5]])]

    stretches = [(s.text, [f.number for f in s.findings], s.starts) for s in stretches_of("😀abcde", findings)]

    assert stretches == [("😀", [], []), ("a", [2], [2]), ("bc", [1, 2], [1]), ("d", [2], []), ("e", [], [])]


def test_every_check_has_a_label():
    assert CHECK_LABELS.keys() == gate.CHECKS.keys()
