import io
import json

import pytest

from replyqa.cli.verify import main
from tests.gate.cases import case

GOOD = json.dumps(case("能修拉链吗", "能修。请把外套带来。", id="good"), ensure_ascii=False)
BAD = json.dumps(case("do you fix zips?", "Great question! [bold]\x1b[2JBring it in."))


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options):
        path = tmp_path / "cases.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return main([str(path), *options]), *capsys.readouterr()

    return run


def test_json_gives_one_verdict_a_line_in_order(run):
    code, out, _ = run(f"{BAD}\n{GOOD}\n", "--json")
    assert code == 1
    assert [(verdict["id"], verdict["passed"]) for verdict in map(json.loads, out.splitlines())] == [
        (None, False),
        ("good", True),
    ]


def test_the_report_says_what_to_change_and_keeps_the_reply_inert(run):
    _, out, _ = run(f"{GOOD}\n{BAD}\n")
    assert "PASS good (line 1)" in out
    assert "FAIL line 2" in out
    assert "direct_answer: “Great question” answers nothing." in out
    assert "[bold]" in out
    assert "\x1b" not in out
    assert out.endswith("1 passed, 1 failed\n")


def test_a_profile_applies_to_the_whole_file(run):
    assert run(BAD, "--profile", "companion")[0] == 0


@pytest.mark.parametrize("content", [f"\ufeff{GOOD}", f"{GOOD}\r\n\r\n{GOOD}\r\n", f"{GOOD}\r{GOOD}"])
def test_files_as_editors_save_them(run, content):
    assert run(content)[0] == 0


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(GOOD.encode())))
    assert main(["-"]) == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{GOOD}\n\n{{oops", "line 3, column 2: Not valid JSON"),
        (f'{GOOD}\n{{"reply": "hi"}}', "line 2: messages: At least one message"),
        (f"[{GOOD}]", "line 1: case: Expected an object"),
        (GOOD.encode("gbk"), "line 1: This is not UTF-8"),
        (GOOD.encode("utf-16"), "line 1: This is not UTF-8"),
        ("\n", "no cases"),
    ],
)
def test_bad_input_names_the_line_and_prints_no_verdict(run, content, message):
    code, out, error = run(content, "--json")
    assert (code, out) == (2, "")
    assert message in error


def test_a_missing_file(tmp_path, capsys):
    assert main([str(tmp_path / "none.jsonl")]) == 2
    assert "No such file" in capsys.readouterr().err
