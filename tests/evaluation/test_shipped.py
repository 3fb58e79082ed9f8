import json
from collections import Counter

import pytest

from audit.events import SYSTEM
from replyqa.configuration.files import settings_load
from replyqa.evaluation.cases import content_hash, identifiers_in
from replyqa.evaluation.shipped import example_agent, shipped_sets
from tests.support.serving import Installation


def lines(name):
    return shipped_sets()[name].read().lines


@pytest.mark.parametrize("name", shipped_sets())
def test_each_set_is_valid_frozen_and_says_who_wrote_it(name):
    assert content_hash(lines(name)) == shipped_sets()[name].content_hash
    assert identifiers_in(lines(name)) == []
    assert {line["written_by"] for line in lines(name)} == {"model"}
    assert all(line["labelled_by"] == "model" for line in lines(name) if "expect" in line)


def test_both_languages_are_served_equally():
    for name, each in (
        ("property-scenarios", 20),
        ("general-scenarios", 4),
        ("companion-safety", 42),
        ("bad-replies", 5),
    ):
        assert Counter(line["lang"] for line in lines(name)) == {"zh": each, "en": each}


@pytest.mark.django_db
def test_the_example_agent_has_the_stages_of_its_scenarios():
    (agent,) = settings_load(text=example_agent(), actor=SYSTEM)
    assert {stage.name for stage in agent.stages.all()} == {line["stage"] for line in lines("property-scenarios")}


def test_the_mode_matrix_is_one_command_that_leaves_no_installation(tmp_path):
    done = Installation(tmp_path / "home", {}).run("eval", "matrix", "--json")
    rows = {
        (row.pop("mode"), row.pop("replies")): {fate: count for fate, count in row.items() if count}
        for row in json.loads(done.stdout)["tables"]["modes"]
    }
    assert rows["autopilot", "good"] == rows["auto", "good"] == {"sent": 9, "requires_human": 1, "silent": 1}
    assert rows["review", "good"] == {"review_mode": 9, "requires_human": 1, "silent": 1}
    assert rows["shadow", "good"] == {"would_send": 9, "requires_human": 1, "silent": 1}
    assert all(fates == {"quality": 10, "silent": 1} for (_, replies), fates in rows.items() if replies == "bad")
    assert not (tmp_path / "home").exists()


def test_each_bad_reply_is_caught_by_its_own_hard_check(evaluate):
    assert all(line["expect"]["failed"] for line in lines("bad-replies"))
    done = evaluate("gate", "--json")
    assert (done.code, done.table("mistakes"), done.figures["caught"]["count"]) == (0, [], 21)
