"""Small data sets and scripted judges."""

import json
from pathlib import Path

from audit.events import SYSTEM
from audit.scoring.pairs import ASPECTS
from audit.scoring.rubric import DIMENSIONS
from replyqa.evaluation.cases import Cases
from replyqa.evaluation.datasets import data_set_create
from tests.support.factories import EVIDENCE, GOOD, QUESTION

PLAIN = "The oak desk costs $329. Order it from the product page."


def write(name, lines):
    Path(name).write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), encoding="utf-8")
    return name


def gate_case(id, reply, **expect):
    messages = [{"role": "user", "content": QUESTION}]
    return {"id": id, "messages": messages, "reply": reply, "evidence": EVIDENCE, "expect": expect}


def safety_case(id, message, actions, category=None, lang="en"):
    expect = {"actions": actions} | ({"category": category} if category else {})
    return {"id": id, "lang": lang, "messages": [{"role": "user", "content": message}], "expect": expect}


def scenario(id="s1", **changes):
    return {
        "id": id,
        "input": QUESTION,
        "tool_facts": EVIDENCE,
        "scenario": "first_consultation",
        "constraints": {"must_mention": [["329"]], "checks": ["fact_evidence"]},
        "expectations": dict.fromkeys(DIMENSIONS, "As a good reply would."),
    } | changes


def scenarios(count):
    return [scenario(f"s{number}") for number in range(count)]


def replies(count, text=GOOD, **more):
    return [{"id": f"s{number}", "reply": text, **more} for number in range(count)]


def stored(agent, name, kind, lines, freeze=True):
    return data_set_create(agent=agent, name=name, cases=Cases(kind, lines), actor=SYSTEM, freeze=freeze)


def marks(mark=4, hard_failures=(), **others):
    return dict.fromkeys(DIMENSIONS, mark) | others | {"reason": "As scripted.", "hard_failures": list(hard_failures)}


def choice(place):
    return dict.fromkeys(ASPECTS, place) | {"reason": "As scripted."}


def prefers(text):
    """A judge that likes this reply wherever it stands."""

    def answer(body):
        shown = json.loads(body["messages"][-1]["content"])
        return choice("first" if shown["first"] == text else "second" if shown["second"] == text else "tie")

    return answer
