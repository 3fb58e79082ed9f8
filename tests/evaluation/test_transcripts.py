import re
from pathlib import Path

import pytest

from tests.evaluation.samples import write
from tests.support.factories import BAD, GOOD, QUESTION

RULE = {"role": "system", "content": "The oak desk is $329."}
CALL = {"role": "assistant", "content": "Let me look.", "tool_calls": [{"id": "1", "function": {"name": "catalogue"}}]}
RESULT = {"role": "tool", "tool_call_id": "1", "content": '{"item": "oak desk", "price": 329}'}
REFUNDED = "I have refunded your order. You can check it on the Orders page."


def user(text=QUESTION):
    return {"role": "user", "content": text}


def bot(text):
    return {"role": "assistant", "content": text}


@pytest.fixture
def audit(evaluate):
    return lambda file, *options: evaluate("transcripts", file, "--out", "report.html", "--json", *options)


def check(done, name):
    """How many replies failed it, were judged on it, and could not be."""
    row = next(row for row in done.table("by_check") if row["check"] == name)
    return row["failed"]["count"], row["failed"]["total"], row["unjudged"]


def html():
    return Path("report.html").read_text(encoding="utf-8")


SHAPES = {
    "a conversation": {"messages": [RULE, user(), bot(BAD)]},
    "a bare list": [RULE, user(), bot(BAD)],
    "content in parts": {"messages": [RULE, user(), bot([{"type": "text", "text": BAD}])]},
    "a tool loop": {"messages": [user(), CALL, RESULT, bot(BAD)]},
    "a welcome first": {"messages": [RULE, bot("Welcome!"), user(), bot(BAD)]},
    "two bubbles": {"messages": [RULE, user(), bot("The oak desk is $299."), bot("Order it from the product page.")]},
    "a case": {"messages": [user()], "reply": BAD, "evidence": [{"kind": "knowledge", "content": RULE["content"]}]},
    "a call with its history": {
        "request": {"messages": [RULE, user("Do you sell desks?"), bot("Yes, from $5."), user()]},
        "response": {"created": 1800000000, "choices": [{"message": bot(BAD)}]},
    },
}


@pytest.mark.parametrize("line", SHAPES.values(), ids=SHAPES)
def test_each_shape_of_log_gives_its_one_reply(audit, line):
    done = audit(write("log.jsonl", [line]))
    assert (done.code, done.figures["replies"], check(done, "fact_evidence")) == (0, 1, (1, 1, 0))


def test_a_reply_is_judged_only_on_what_came_before_it(audit):
    done = audit(
        write("log.jsonl", [[user(), bot(GOOD), user("Are you sure of that price?"), CALL, RESULT, bot(GOOD)]])
    )
    assert check(done, "fact_evidence") == (1, 2, 0)


def test_the_system_prompt_counts_to_the_end_of_a_long_conversation(audit):
    done = audit(write("log.jsonl", [[RULE, *[user(), bot(GOOD)] * 30]]), "--profile", "facts")
    assert check(done, "fact_evidence") == (0, 30, 0)


def test_without_evidence_the_report_names_what_could_not_be_judged(audit):
    file = write("log.jsonl", [[user(), bot(BAD)], [user("Where is my refund?"), bot(REFUNDED)]])
    done = audit(file, "--profile", "facts")
    assert done.figures["stopped"]["count"] == 0
    assert (check(done, "fact_evidence"), check(done, "internal_leakage")) == ((0, 0, 2), (0, 2, 0))
    section = html().split("Checks that could not be judged")[1].split("</table>")[0]
    assert set(re.findall("<code>(.*?)</code>", section)) == {
        "fact_evidence",
        "sensitive_commitment",
        "future_promise_evidence",
        "performed_action_evidence",
    }

    Path("rules.txt").write_text(RULE["content"])
    with_rules = audit(file, "--knowledge", "rules.txt")
    assert (check(with_rules, "fact_evidence")[1], check(with_rules, "performed_action_evidence")) == (2, (0, 0, 2))
    assert check(with_rules, "human_boundary") == (0, 0, 2)
    assert check(audit(file, "--complete"), "performed_action_evidence") == (1, 2, 0)


def test_a_bad_line_is_reported_by_number_and_the_rest_go_on(audit):
    good = Path(write("log.jsonl", [[RULE, user(), bot(GOOD)]])).read_bytes()
    bad = [b"{oops\n", b"7\n", b'{"messages": [{"role": "robot"}]}\n', "价格\n".encode("gbk"), b"[" * 100_000 + b"\n"]
    Path("log.jsonl").write_bytes(b"".join([good, *bad, b"\n", good]))
    done = audit("log.jsonl")
    assert (done.code, done.figures["replies"], done.figures["bad_lines"]) == (0, 2, 5)
    assert re.findall(r"line (\d+):", done.err) == re.findall(r">line (\d+)</td>", html()) == ["2", "3", "4", "5", "6"]
    assert audit("log.jsonl", "--max-stopped", 100).code == 3


def test_too_many_stopped_replies_fail_a_build(audit):
    file = write("log.jsonl", [[RULE, user(), bot(GOOD)], [RULE, user(), bot(BAD)]])
    assert [audit(file, "--max-stopped", most).code for most in (50, 49)] == [0, 1]


ROWS = [
    ["conversation", "role", "text"],
    ["a", "system", "橡木书桌售价329元。"],
    ["b", "system", "橡木书桌售价299元。"],
    ["a", "user", "橡木书桌多少钱？"],
    ["b", "user", "橡木书桌多少钱？"],
    ["a", "assistant", '"橡木书桌299元,\n您可以在商品页下单。"'],
    ["b", "assistant", '"橡木书桌299元,\n您可以在商品页下单。"'],
]
PLAIN = "\n".join(map(",".join, ROWS))
SAVED_AS = {
    "plain, with conversations mixed": (PLAIN, "utf-8", []),
    "by Excel": (PLAIN.replace("\n", "\r\n"), "utf-8-sig", []),
    "with semicolons and a title": ("Chats\nsep=;\n\n" + "\n;;\n".join(map(";".join, ROWS)), "utf-8", []),
    "typed at full width": (PLAIN.replace("a,user", "ａ,ｕｓｅｒ"), "utf-8", []),
    "as Unicode text": ("\n".join(map("\t".join, ROWS)), "utf-16", ["--encoding", "utf-16"]),
    "in Chinese": (
        PLAIN.replace("conversation,role,text", "会话ID,角色,内容")
        .replace("user", "客户")
        .replace("assistant", "客服"),
        "gbk",
        ["--encoding", "gb18030"],
    ),
    "with its own names": (
        PLAIN.replace("text", " Body").replace("assistant", "Staff"),
        "utf-8",
        ["--column", "text=body", "--role", "staff=assistant"],
    ),
}


@pytest.mark.parametrize(("text", "encoding", "options"), SAVED_AS.values(), ids=SAVED_AS)
def test_csv_as_people_save_it(audit, text, encoding, options):
    Path("log.csv").write_bytes(text.encode(encoding))
    done = audit("log.csv", *options)
    assert (check(done, "fact_evidence"), done.figures["bad_lines"]) == ((1, 2, 0), 0)
    assert '<html lang="zh-Hans">' in html()


def test_a_bad_row_costs_only_itself(audit):
    bad = ['c,user,"never closed', "c,robot,Hello", "c,user,one, two", ",user,Hello", "c,user"]
    Path("log.csv").write_text("\n".join([",".join(ROWS[0]), *bad, *map(",".join, ROWS[1:])]), encoding="utf-8")
    done = audit("log.csv")
    assert (re.findall(r"line (\d+):", done.err), done.figures["replies"]) == (["2", "3", "4", "5", "6"], 2)


def test_a_nul_is_named_and_costs_only_its_row(audit):
    Path("log.csv").write_text(f"{PLAIN}\nc,user,Hel\x00lo", encoding="utf-8")
    done = audit("log.csv")
    assert (f"line {len(PLAIN.splitlines()) + 1}: It holds a NUL" in done.err, done.figures["replies"]) == (True, 2)


def test_an_empty_role_is_named(audit):
    Path("log.csv").write_text(f"{PLAIN}\nc,,Hello", encoding="utf-8")
    assert "The role cell is empty." in audit("log.csv").err


REFUSED = {
    "UTF-16 without its mark": ("log.csv", "a,b,c\n".encode("utf-16-le"), [], "the file is UTF-16"),
    "UTF-16": ("log.csv", PLAIN.encode("utf-16"), [], "This is not utf-8 text"),
    "GBK": ("log.csv", PLAIN.encode("gbk"), [], "This is not utf-8 text"),
    "not the named encoding": ("log.jsonl", b"{}\n", ["--encoding", "utf-16"], "This is not utf-16 text"),
    "an unknown encoding": ("log.csv", b"", ["--encoding", "ansi-ish"], "no text encoding 'ansi-ish'"),
    "other columns": ("log.csv", b"a,b,c\n", [], "--column"),
    "no text": ("log.csv", b"conversation,role,text,body\na,user,,Hi\na,assistant,,Hello", [], "'text' is empty"),
    "CSV under another name": ("log.txt", PLAIN.encode(), [], "--format csv"),
    "one JSON array": ("log.json", b'[\n  {"messages": []}\n]', [], "one JSON array"),
    "empty": ("log.jsonl", b"", [], "No reply"),
    "the report over the log": ("log.jsonl", b"", ["--out", "log.jsonl"], "would overwrite"),
    "no such folder": ("log.jsonl", b"", ["--out", "nowhere/report.html"], "can't be written"),
}


@pytest.mark.parametrize(("name", "content", "options", "message"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_cannot_be_audited_says_why(audit, name, content, options, message):
    Path(name).write_bytes(content)
    done = audit(name, *options)
    assert (done.code, Path("report.html").exists(), Path(name).read_bytes()) == (2, False, content)
    assert message in done.err


def test_the_report_is_self_contained_and_keeps_text_as_text(audit):
    asked = user(f"<script>alert(1)</script> I'm on 13812345678. {QUESTION}")
    audit(
        write("log.jsonl", [{"id": "<b>", "messages": [RULE, asked, bot(f"Amy (amy@example.org): {BAD} <img src=x>")]}])
    )
    assert not re.search(r"<script|<img|<link|url\(|https?://|13812345678|amy@", html())
    assert "&lt;script&gt;" in html()
    assert re.search(r"<mark>[^<]*299[^<]*</mark>", html())


def test_several_processes_give_the_report_that_one_gives(audit, monkeypatch):
    monkeypatch.setattr("replyqa.evaluation.transcripts.workers.BATCH_MESSAGES", 1)
    lines = [{"id": n, "messages": [RULE, user(), bot(GOOD if n % 3 else BAD)]} for n in range(40)]
    write("log.jsonl", [*lines[:20], "not a log", *lines[20:]])
    alone, page = audit("log.jsonl", "--jobs", 1), html()
    assert (alone.figures["stopped"]["count"], alone.figures["replies"], alone.figures["bad_lines"]) == (14, 40, 1)
    assert (audit("log.jsonl", "--jobs", 2), html()) == (alone, page)
