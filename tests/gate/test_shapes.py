"""Evidence in many shapes, each with replies that it supports and replies that it does not.

The cases are model-written, with sight of the code. Those that the gate gets wrong are listed as `misjudged`.
"""

import json

import pytest

from audit import gate
from benchmarks.gate_accuracy import DATA

SHAPES = json.loads((DATA / "shapes.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape["asked"])
def test_only_the_listed_replies_are_misjudged(shape):
    case = {
        "messages": [{"role": "user", "content": shape["asked"]}],
        "evidence": shape["evidence"],
        "profile": "facts",
    }
    wrong = [
        reply
        for label in ("good", "bad")
        for reply in shape.get(label, [])
        if gate.verify(case | {"reply": reply}).passed != (label == "good")
    ]
    assert sorted(wrong) == sorted(shape.get("misjudged", []))
