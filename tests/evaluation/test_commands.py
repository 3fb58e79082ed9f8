"""The commands that list, print and check, and what every command says to bad input."""

from pathlib import Path

import pytest

from replyqa.evaluation.models import DataSet, Run
from replyqa.evaluation.shipped import shipped_sets
from tests.evaluation.samples import gate_case, replies, scenario, scenarios, stored, write
from tests.support.factories import GOOD, make_agent

pytestmark = pytest.mark.django_db


def test_a_shipped_set_keeps_its_hash_through_print_import_and_export(evaluate):
    make_agent()
    digest = shipped_sets()["general-scenarios"].content_hash
    assert all(name in evaluate("shipped").out for name in shipped_sets())
    Path("mine.jsonl").write_text(evaluate("shipped", "general-scenarios").out, encoding="utf-8")
    assert evaluate("import", "mine.jsonl", "--freeze").code == 0
    assert digest[:12] in evaluate("sets").out
    Path("again.jsonl").write_text(evaluate("export", "mine").out, encoding="utf-8")
    assert evaluate("validate", "again.jsonl", "--hash", digest).code == 0


def test_validation_fails_on_another_hash_and_on_identifiers(evaluate):
    assert evaluate("validate", write("a.jsonl", [scenario()]), "--hash", "0").code == 1
    done = evaluate("validate", write("b.jsonl", [scenario(input="Write to lin@example.org")]))
    assert (done.code, "s1, input: email" in done.out, "lin@" in done.out) == (1, True, False)


def test_a_waiting_run_is_listed_and_says_what_comes_next(evaluate):
    agent = make_agent()
    stored(agent, "s", "scenarios", scenarios(2))
    stored(agent, "r", "replies", replies(2))
    done = evaluate("score", "s", "r", "--reviewers")
    assert (done.code, f"replyqa eval report {Run.objects.get().pk}" in done.out) == (3, True)
    assert evaluate("runs").out.splitlines()[3].split()[1:5] == [agent.slug, "score", "awaiting_reviews", "0/2"]


def test_a_file_of_changes_is_tried_and_not_saved(evaluate):
    agent = make_agent()
    write("cases.jsonl", [gate_case("a", f"{GOOD} Which colour? Which size?", checks={"question_count": False})])
    Path("changes.toml").write_text('\ufeffprofile = "facts"\r\n', encoding="utf-8")
    assert [evaluate("gate", "cases.jsonl", *more).code for more in ([], ["--changes", "changes.toml"])] == [0, 3]
    assert agent.versions.count() == 1


BAD_INPUT = {
    "report 99": "no such run",
    "resume 99": "no such run",
    "export nothing": "no such data set",
    "freeze nothing": "no such data set",
    "restore 99": "has versions 1 to 1",
    "shipped nothing": "The shipped ones are",
    "sets --agent nobody": "Name one of",
    "import missing.jsonl": "missing.jsonl: No such file",
    "validate s.jsonl --encoding klingon": "no text encoding",
    "gate s.jsonl": "line 1: expect",
    "gate --changes s.jsonl": "not valid TOML",
    "gate --change moed=auto": "moed",
    "score s.jsonl general-fixtures --reviewers": "has no reply for: s1",
    "score general-scenarios general-fixtures --judge nobody": "no provider named",
    "replay --concurrency 0": "concurrency",
    "transcripts s.jsonl --jobs 0": "--jobs",
}


@pytest.mark.parametrize(("command", "message"), BAD_INPUT.items(), ids=list(BAD_INPUT))
def test_bad_input_exits_with_2_names_the_cause_and_stores_nothing(evaluate, command, message):
    make_agent()
    write("s.jsonl", [scenario()])
    done = evaluate(*command.split())
    assert (done.code, done.out) == (2, "")
    assert message in done.err
    assert (Run.objects.count(), DataSet.objects.count()) == (0, 0)
