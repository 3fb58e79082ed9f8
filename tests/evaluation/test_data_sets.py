import io
import json
from pathlib import Path

import pytest

from audit.events import SYSTEM
from replyqa.core.errors import Conflict, InvalidInput
from replyqa.evaluation.cases import cases_read, content_hash, identifiers_in
from replyqa.evaluation.datasets import case_remove, cases_add
from replyqa.evaluation.models import DataSet
from replyqa.evaluation.scenarios import reply_inspect
from safety.deidentify import masked
from tests.evaluation.samples import gate_case, replies, safety_case, scenario, stored, write
from tests.support.factories import GOOD, make_agent

CASE = gate_case("a", GOOD, passed=True)


def read(*lines, **options):
    raw = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
    return cases_read(io.BytesIO(b"\n".join(raw)), **options)


REFUSED = {
    "an id twice": ([CASE, b"", CASE], "line 3: id: 'a' is already on line 1"),
    "a number and its text": ([CASE | {"id": 1}, CASE | {"id": "1"}], "line 2: id"),
    "no id": ([{"reply": "Hello"}], "line 1: id: Every line needs one"),
    "a missing dimension": ([scenario(expectations={"relevance": "Yes."})], "Missing: direct_answer, traceable_facts"),
    "a misspelt constraint": ([scenario(constraints={"must_mension": []})], "constraints.must_mension"),
    "bad tool facts": ([scenario(tool_facts=[{"kind": "rumour"}])], r"tool_facts\[0\].kind"),
    "an unknown check": ([gate_case("a", GOOD, passed=False, failed=["facts"])], "'facts' is not one of"),
    "labels that settle nothing": ([gate_case("a", GOOD)], "expect: Give `passed`"),
    "an unknown action": ([safety_case("a", "Hi", ["ignore"])], r"expect.actions\[0\]"),
    "two kinds in one file": ([CASE, scenario()], "line 2: expect"),
    "broken JSON": ([CASE, b'{"id": '], "line 2: Not valid JSON"),
    "a JSON array": ([[CASE]], "line 1: Expected one object"),
    "another encoding": ([CASE, '{"id": "价格"}'.encode("gbk")], "line 2: This is not utf-8 text"),
    "half a character": ([CASE | {"note": "\ud83d"}], "half of a character"),
    "a NUL": ([CASE | {"note": "\x00"}], "NUL"),
    "NaN": ([CASE | {"weight": float("nan")}], "NaN"),
    "nothing": ([b" "], "no cases"),
}


@pytest.mark.parametrize(("lines", "message"), REFUSED.values(), ids=REFUSED)
def test_a_bad_data_set_is_refused_by_line(lines, message):
    with pytest.raises(InvalidInput, match=message):
        read(*lines)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        (CASE, "gate"),
        (safety_case("a", "Hi", ["continue"]), "safety"),
        (scenario(), "scenarios"),
        (*replies(1), "replies"),
    ],
)
def test_the_first_line_tells_the_kind(line, kind):
    assert read(line).kind == kind


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_file_as_windows_saves_it_has_the_same_hash(encoding):
    lines = [CASE | {"note": "价格\u2028对"}, CASE | {"id": "b"}]
    text = "\r\n\r\n".join(json.dumps(line, ensure_ascii=False, sort_keys=True) for line in lines[::-1])
    cases = cases_read(io.BytesIO(text.encode(encoding)), encoding=encoding.removesuffix("-sig"))
    assert content_hash(cases.lines) == content_hash(lines) != content_hash(lines[:1])


IDENTIFIERS = {
    "phone": "打我手机13812345678",
    "wechat": {"wechat_id": "lin_2024x"},
    "token": "sk-abcdefghij0123456789",
    "email": {"amy@example.org": "subscribed"},
    "id_number": 110101199003074518,
}


@pytest.mark.parametrize(("kind", "content"), IDENTIFIERS.items(), ids=IDENTIFIERS)
def test_identifiers_are_found_and_masked_wherever_they_are(kind, content):
    case = CASE | {"evidence": [{"kind": "tool", "content": content}]}
    (sighting,) = identifiers_in([case])
    assert (sighting.case_id, sighting.kind) == ("a", kind)
    assert "amy" not in str(sighting)
    assert identifiers_in([masked(case)]) == []
    assert masked(CASE) == CASE


@pytest.mark.django_db
def test_identifiers_block_freezing_until_they_are_masked(evaluate):
    make_agent()
    write("cases.jsonl", [CASE | {"note": "Call 13812345678"}])
    assert evaluate("validate", "cases.jsonl").code == 1
    assert evaluate("import", "cases.jsonl", "--freeze").code == 2
    assert not DataSet.objects.exists()
    assert evaluate("import", "cases.jsonl").code == 0
    refused = evaluate("freeze", "cases")
    assert refused.code == 2
    assert "a, note: phone" in refused.err

    assert evaluate("freeze", "cases", "--mask").code == 0
    Path("out.jsonl").write_text(evaluate("export", "cases").out, encoding="utf-8")
    assert json.loads(Path("out.jsonl").read_bytes()) == CASE | {"note": "Call [phone]"}
    assert evaluate("validate", "out.jsonl", "--hash", DataSet.objects.get().content_hash).code == 0
    assert evaluate("validate", "out.jsonl", "--hash", "0" * 64).code == 1
    assert DataSet.objects.get().content_hash[:12] in evaluate("sets").out


@pytest.mark.django_db
def test_a_frozen_set_does_not_change():
    data_set = stored(make_agent(), "cases", "gate", [CASE])
    with pytest.raises(Conflict):
        cases_add(data_set=data_set, lines=[CASE | {"id": "b"}])
    with pytest.raises(Conflict):
        case_remove(case=data_set.cases.get(), actor=SYSTEM)


CONSTRAINTS = {
    "kept": ({"must_mention": [["5200", "五千二"]]}, "月租 ５,２００ 元。", []),
    "with pence": ({"must_mention": [["329"]]}, "It is $329.00.", []),
    "inside another number": ({"must_mention": [["329"]]}, "It is $1329 or $329.50.", ["must_mention: 329"]),
    "inside another word": ({"must_not_mention": ["fee"]}, "Have a coffee.", []),
    "in another script": ({"must_not_mention": ["保证"]}, "我**保證**。", ["must_not_mention: 保证"]),
    "speaks where silence is due": ({"silent": True}, "You're welcome.", ["silent"]),
    "silent where a reply is due": ({}, " ", ["empty"]),
    "no person": ({"requires_human": True}, GOOD, ["requires_human"]),
}


@pytest.mark.parametrize(("constraints", "reply", "broken"), CONSTRAINTS.values(), ids=CONSTRAINTS)
def test_golden_constraints(constraints, reply, broken):
    assert reply_inspect(scenario(constraints=constraints), {"reply": reply})["broken"] == broken
