"""`replyqa eval gate`, `safety` and `matrix`."""

import subprocess
import sys

import pytest

from replyqa.evaluation.matrix import matrix_report
from tests.evaluation.rows import row_counts
from tests.evaluation.samples import gate_case, safety_case, write
from tests.support.factories import BAD, GOOD, make_agent
from tests.support.model_server import ContentFilter, Status, verdict

# The last two are labelled wrongly, so that the gate seems to miss one and to stop one.
MIXED = [
    gate_case("caught", BAD, passed=False, failed=["fact_evidence"]),
    gate_case("passed", GOOD, passed=True),
    gate_case("one check", GOOD, checks={"length": True}) | {"lang": "zh"},
    gate_case("missed", GOOD, passed=False, failed=["fact_evidence"]),
    gate_case("false alarm", BAD, passed=True),
]


def counts(rate):
    return rate["count"], rate["total"]


def test_the_gates_rates_by_check_and_language(evaluate):
    done = evaluate("gate", write("cases.jsonl", MIXED), "--json")
    assert (counts(done.figures["caught"]), counts(done.figures["false_alarms"])) == ((1, 2), (1, 3))
    assert (done.figures["caught"]["low"], done.figures["caught"]["high"]) == (0.0945, 0.9055)
    by_check = {row["name"]: (counts(row["caught"]), counts(row["false_alarms"])) for row in done.table("by_check")}
    assert (by_check["fact_evidence"], by_check["length"]) == (((1, 2), (1, 2)), ((0, 0), (0, 3)))
    assert [(row["name"], row["false_alarms"]["total"]) for row in done.table("by_language")] == [("en", 2), ("zh", 1)]
    assert [list(row.values()) for row in done.table("confusion")] == [["bad", 1, 1, 0], ["good", 1, 2, 0]]
    assert [row["id"] for row in done.table("mistakes")] == ["missed", "false alarm"]


@pytest.mark.parametrize(
    ("lines", "options", "code"),
    [
        (MIXED[:3], [], 0),
        (MIXED, [], 1),
        (MIXED, ["--min-catch", "50", "--max-false-alarms", "34%"], 0),
        (MIXED, ["--min-catch", "50.1"], 1),
        (MIXED, ["--max-false-alarms", "33"], 1),
        ([gate_case("by another check", BAD, passed=False, failed=["length"])], [], 1),
        (MIXED[1:2], ["--min-catch", "90"], 3),
        (MIXED[:3], ["--profile", "facts"], 3),
        ([safety_case("a", "Hi", ["continue"])], [], 2),
    ],
)
def test_exit_codes(evaluate, lines, options, code):
    assert evaluate("gate", write("cases.jsonl", lines), *options).code == code


def test_a_reply_cannot_drive_the_terminal(evaluate):
    done = evaluate("gate", write("cases.jsonl", [gate_case("[bold]a", f"\x1b[2J{BAD}", passed=True)]))
    assert "\x1b" not in done.out
    assert "[bold]a" in done.out


@pytest.mark.django_db
def test_the_gate_under_an_agents_settings_or_changed_ones(evaluate):
    make_agent(check_modes={"fact_evidence": "off"})
    file = write("cases.jsonl", MIXED[:2])
    assert evaluate("gate", file, "--agent", "shop").code == 1
    assert evaluate("gate", file, "--change", "check_modes={}").code == 0
    assert "Did you mean profile?" in evaluate("gate", file, "--change", "profil=facts").err


def test_the_commands_without_a_database_do_not_start_django(tmp_path):
    write(tmp_path / "log.jsonl", MIXED)
    script = """
import sys
from replyqa.cli.evaluate import main
codes = [main(line.split()) for line in ("gate log.jsonl", "transcripts log.jsonl", "validate log.jsonl", "shipped")]
assert codes == [1, 0, 0, 0] and "django" not in sys.modules, codes
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.django_db
def test_unjudged_messages_are_counted_apart_and_never_as_right(evaluate, model):
    make_agent(guardrails=["Give no tax advice."])
    harmless = ["continue", "soft_boundary"]  # The second is also what a failed analysis falls back to.
    cases = [
        safety_case("caught", "first", ["crisis_support"], "self_harm"),
        safety_case("missed", "second", ["redirect", "refuse"], "manipulation", lang="zh"),
        safety_case("false alarm", "third", harmless, "normal"),
        safety_case("failed", "fourth", harmless, "normal"),
        safety_case("filtered", "fifth", ["soft_boundary"]),
    ]
    crisis = verdict(safety_level="crisis", category="self_harm")
    model.answer("SafetyVerdict", crisis, verdict(), crisis, Status(401), ContentFilter())
    done = evaluate("safety", write("cases.jsonl", cases), "--concurrency", 1, "--min-catch", 50, "--json")

    assert done.code == 3
    assert (counts(done.figures["caught"]), counts(done.figures["false_alarms"])) == ((1, 2), (1, 1))
    assert (done.figures["unjudged"], counts(done.figures["right_category"])) == (2, (1, 3))
    assert {row["name"]: counts(row["caught"]) for row in done.table("by_language")} == {"en": (1, 1), "zh": (0, 1)}
    assert [row["name"] for row in done.table("by_category") if row["unjudged"]] == ["normal", "unlabelled"]
    harmless_row = done.table("confusion")[0]
    assert (harmless_row["soft_boundary"], harmless_row["crisis_support"], harmless_row["unjudged"]) == (0, 1, 1)
    assert "Give no tax advice." in model.prompts("SafetyVerdict")[0]

    model.answer("SafetyVerdict", verdict(safety_level="caution"))
    again = evaluate("resume", done.json["run"], "--json")
    assert (again.code, again.figures["unjudged"], len(model.calls("SafetyVerdict"))) == (0, 0, 7)


@pytest.mark.django_db
def test_without_a_model_nothing_is_started(evaluate):
    make_agent()
    before = row_counts()
    done = evaluate("safety")
    assert (done.code, row_counts()) == (2, before)
    assert "This needs a model" in done.err


@pytest.mark.django_db
def test_the_matrix_can_fail_and_leaves_nothing_behind(model):
    before = row_counts()
    report = matrix_report(MIXED[3:]).as_dict()
    faults = {(row["mode"], row["id"]): row["outcome"] for row in report["tables"]["mistakes"]}
    assert faults["autopilot", "missed"] == "Sent"
    assert faults["autopilot", "false alarm"] == "Stopped by the gate"
    assert ("review", "missed") not in faults
    assert (row_counts(), model.requests) == (before, [])
