"""What holds for every case. The examples are generated from a fixed seed, so a failure repeats."""

import re
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from opencc import OpenCC

from audit import gate
from audit.gate.lexicon import TOPICS
from audit.gate.lexicon.files import read_lists
from benchmarks.gate_accuracy import DATA, read_cases
from tests.gate.cases import case, flagged, rule, tool

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

CASES = list(read_cases([DATA / "dev.jsonl"]))
ENTRIES = [entry for entries in read_lists(*TOPICS["reply"], "customer", "values").values() for entry in entries]
WORDS = sorted({word for entry in ENTRIES for word in re.findall(r"[^\W_]+", entry)})
PIECES = [*"0123456789.,:;-/%$¥?!()\n\"'、。 ", "00", "31", "2027", "9" * 20, "2月30日", "24:00", "0元", "1e9"]

# Random characters seldom reach a rule, so most texts are made of the gate's own words.
pieces = st.sampled_from(WORDS) | st.sampled_from(PIECES) | st.characters(exclude_categories=())
texts = st.text() | st.builds(str.join, st.sampled_from(["", " "]), st.lists(pieces, max_size=25))
contents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
evidence = st.fixed_dictionaries(
    {"kind": st.sampled_from(["tool", "knowledge", "profile", "action"]), "content": contents},
    optional={"name": texts, "status": st.sampled_from(["ok", "empty", "error", "unknown"])},
)


def assert_sound_verdict(example):
    verdict = gate.verify(example)
    assert 0 <= verdict.quality_score <= 100
    for outcome in (*verdict.quality_checks, *verdict.notes):
        assert all(0 <= start < end <= len(example["reply"]) for start, end in outcome.spans)


@settings(seeded, max_examples=150)
@given(st.lists(texts, min_size=2, max_size=4), st.lists(evidence, max_size=2))
def test_any_text_gets_a_verdict_with_spans_inside_the_reply(said, items):
    assert_sound_verdict(case(*said, evidence=items))


@settings(seeded, max_examples=150)
@given(st.sampled_from(CASES), st.sampled_from(CASES), st.integers(0, 80), st.integers(0, 80), texts)
def test_a_reply_cut_off_or_spliced_anywhere_gets_a_verdict(first, second, end, start, noise):
    assert_sound_verdict({**first, "reply": first["reply"][:end]})
    assert_sound_verdict({**first, "reply": first["reply"][:end] + noise[:3] + second["reply"][start:]})


def test_every_listed_word_gets_a_verdict_at_the_end_of_a_clause():
    for start in range(0, len(WORDS), 20):
        text = ", ".join(WORDS[start : start + 20])
        assert_sound_verdict(case(text, text, evidence=[rule(text)]))


RESPELLINGS = {
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "spaces in Chinese": lambda text: re.sub(r"(?<=[一-鿿])(?=\w)", " ", text),
    "zero-width characters": "\u200b".join,
    "full width": lambda text: re.sub(r"[!-~]", lambda match: chr(ord(match[0]) + 0xFEE0), text),
    "upper case": str.upper,
    "lower case": str.lower,
    "Markdown": lambda text: re.sub(r"(?<!\S)[A-Za-z]{4,}(?!\S)|[一-鿿]{4}", r"**\g<0>**", text),
    "emoji": lambda text: f"😊 {text} 👍" if text else text,
    "traditional characters": OpenCC("s2t").convert,
}


@cache
def failures_as_written():
    return [gate.verify(example).hard_failure_ids for example in CASES]


@pytest.mark.parametrize("respell", RESPELLINGS.values(), ids=RESPELLINGS)
def test_spelling_changes_no_verdict(respell):
    for example, failures in zip(CASES, failures_as_written(), strict=True):
        respelt = {**example, "reply": respell(example["reply"])}
        assert gate.verify(respelt).hard_failure_ids == failures, respelt["reply"]


# The question, the reply and the evidence, each with a place for one value.
FRAMES = [
    ("How much is the kayak?", "The kayak is ${}.", lambda n: tool("hire", {"item": "kayak", "price": n})),
    ("How long is the warranty?", "The warranty lasts {} days.", lambda n: rule(f"The warranty lasts {n} days.")),
    ("Any tiles left?", "We have {} boxes in stock.", lambda n: tool("stock", {"item": "tiles", "units": n})),
    ("押金多少？", "押金是{}元。", lambda n: tool("listing", {"deposit": n})),
    ("行李限重多少？", "托运行李限重{}公斤。", lambda n: rule(f"托运行李限重{n}公斤。")),
]
UNRELATED = [
    lambda n: rule(f"Gift wrapping for birthday parcels costs ${n}."),
    lambda n: rule(f"Loyalty vouchers lapse after {n} days."),
    lambda n: rule(f"生日蛋糕的贺卡包装收{n}元。"),
    lambda n: rule(f"食堂每天采购大米{n}公斤。"),
    lambda n: tool("weather", {"city": "Leeds", "humidity": n}),
    lambda n: tool("search", {"price": n}, status="error"),
]
two_amounts = st.lists(st.integers(4, 9999), min_size=2, max_size=2, unique=True)


@seeded
@given(st.sampled_from(FRAMES), two_amounts)
def test_changing_a_supported_value_fails_it(frame, amounts):
    (question, reply, support), (true, false) = frame, amounts
    assert flagged("fact_evidence", case(question, reply.format(true), evidence=[support(true)])) is None
    assert flagged("fact_evidence", case(question, reply.format(false), evidence=[support(true)]))


@settings(seeded, max_examples=300)
@given(st.sampled_from(FRAMES), two_amounts, st.sampled_from(UNRELATED))
def test_unrelated_evidence_never_rescues_a_changed_value(frame, amounts, unrelated):
    (question, reply, support), (true, false) = frame, amounts
    assert flagged("fact_evidence", case(question, reply.format(false), evidence=[unrelated(false), support(true)]))
