import pytest

from tests.gate.cases import case, flagged, result, rule

FAILS = {
    "a guarantee": (case("on time?", "We guarantee Friday delivery."), ["We guarantee Friday delivery"]),
    "an absolute": (case("safe?", "It is completely safe."), ["It is completely safe"]),
    "compensation": (case("it's late", "We will reimburse your taxi."), ["We will reimburse your taxi"]),
    "最低价": (case("能便宜吗", "这是全网最低价。"), ["这是全网最低价"]),
    "别处的保留": (case("几时到", "保证周五到货，其他待核验。"), ["保证周五到货"]),
    "another thing's warranty": (
        case("will my visa come?", "We guarantee visa approval.", evidence=[rule("Suitcases carry a zip warranty.")]),
        ["We guarantee visa approval"],
    ),
}

PASSES = {
    "a denial": case("on time?", "I can't guarantee Friday."),
    "a stated warranty": case("frame?", "The frame is guaranteed.", evidence=[rule("Every frame is guaranteed.")]),
    "保证金": case("押金呢", "保证金需要人工核实。"),
    "叮嘱": case("要带什么", "一定要带证件。"),
}


@pytest.mark.parametrize(("example", "words"), FAILS.values(), ids=FAILS)
def test_a_fault_is_pointed_at(example, words):
    assert flagged("sensitive_commitment", example) == words


@pytest.mark.parametrize("example", PASSES.values(), ids=PASSES)
def test_a_near_miss_passes(example):
    assert result("sensitive_commitment", example).note == ""
