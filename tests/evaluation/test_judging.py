"""Drafting, scoring and blind pairs."""

import json

import pytest

from audit.scoring import pairs
from replyqa.agents.models import Provider
from replyqa.core.errors import Conflict
from replyqa.core.jobs import jobs_run_due
from replyqa.evaluation.datasets import lines_of
from replyqa.evaluation.models import DataSet, Run
from replyqa.evaluation.ratings import pair_rate, reply_rate, result_next
from tests.evaluation.samples import PLAIN, choice, marks, prefers, replies, scenario, scenarios, write
from tests.support.factories import BAD, GOOD, drafted, make_agent, make_user
from tests.support.model_server import Status, verdict

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def agent():
    return make_agent(knowledge=["Desks ship free."])


@pytest.fixture
def compare(evaluate):
    def run(old, new, *options):
        files = write("s.jsonl", scenarios(len(old))), write("before.jsonl", old), write("after.jsonl", new)
        return evaluate("compare", *files, "--json", *options)

    return run


@pytest.mark.parametrize("place", ["first", "second"])
def test_a_judge_that_always_prefers_one_place_gives_no_winner(compare, model, place):
    model.answer("PairVerdict", choice(place))
    done = compare(replies(8, PLAIN), replies(8, GOOD), "--require-win")
    assert (done.code, done.figures["winner"]) == (1, "none")
    assert {(row["new"], row["old"], row["ties"]) for row in done.table("dimensions")} == {(0, 0, 8)}
    assert "In 8 pairs the judge changed its mind" in done.json["notes"][0]


def test_the_better_side_wins_and_the_judge_is_not_told_which_it_is(compare, model):
    model.answer("PairVerdict", prefers(GOOD))
    old = replies(7, BAD, source="last-release", evidence=[{"kind": "knowledge", "content": "Desks are oak."}])
    done = compare(old, replies(7, GOOD, source="next-release"), "--require-win")
    assert (done.code, done.figures["winner"], done.figures["regressions"]) == (0, "new", 0)
    overall = done.table("dimensions")[0]
    assert (overall["win_rate"]["low"], overall["p_value"]) == (0.6457, 0.0156)
    assert {"measure": "fact_evidence", "old": 7, "new": 0} in done.table("differences")
    shown = [json.loads(body["messages"][-1]["content"]) for body in model.calls("PairVerdict")]
    assert sorted(one.pop("first") for one in shown) == [BAD] * 7 + [GOOD] * 7
    assert len({json.dumps(one | {"second": ""}) for one in shown}) == 1
    assert "release" not in "".join(model.prompts("PairVerdict"))


def test_a_newly_broken_constraint_is_a_regression_whatever_the_judge_says(compare, model):
    model.answer("PairVerdict", prefers(BAD))
    done = compare(replies(2), [*replies(1), {"id": "s1", "reply": BAD}])
    assert done.code == 1
    assert [(row["id"], row["broken"]) for row in done.table("regressions")] == [
        ("s1", "check: fact_evidence; must_mention: 329")
    ]
    assert len(model.calls("PairVerdict")) == 2  # The same words twice need no judge.


def test_a_small_p_value_is_not_rounded_to_nothing(compare, model):
    model.answer("PairVerdict", prefers(GOOD))
    assert compare(replies(16, PLAIN), replies(16, GOOD)).table("dimensions")[0]["p_value"] == 0.0000305  # 2 / 2**16


def test_the_old_side_winning_fails(compare, model):
    model.answer("PairVerdict", prefers(GOOD))
    done = compare(replies(6, GOOD), replies(6, PLAIN))
    assert (done.code, done.figures["regressions"], done.json["reasons"]) == (1, 6, ["The old replies win."])


@pytest.mark.parametrize("source", ["synthetic_fixture", " Synthetic fixture."])
def test_fixtures_are_judged_and_never_count(compare, model, source):
    model.answer("PairVerdict", prefers(GOOD))
    done = compare(replies(6, PLAIN), replies(6, GOOD, source=source))
    assert (done.code, done.figures["winner"], done.figures["win_rate"]["total"]) == (3, "none", 0)
    assert (done.figures["fixtures"], len(model.calls("PairVerdict"))) == (6, 12)


def test_a_pair_judged_in_one_order_only_is_not_judged(compare, model):
    model.answer("PairVerdict", choice("first"), Status(401))
    done = compare(replies(1, PLAIN), replies(1, GOOD))
    assert (done.code, done.figures["unjudged"], done.figures["pairs"]) == (3, 1, 0)


def test_both_sides_need_the_same_ids(compare, model):
    done = compare(replies(3), replies(2, PLAIN))
    assert done.code == 2
    assert "after has no reply for: s2" in done.err


def test_a_comparison_awaits_its_candidates_until_both_are_frozen(evaluate, model):
    model.answer("PairVerdict", prefers(GOOD))
    evaluate("import", write("old.jsonl", replies(1, PLAIN)))
    evaluate("import", write("new.jsonl", replies(1)))
    done = evaluate("compare", write("s.jsonl", scenarios(1)), "old", "new", "--json")
    assert (done.code, done.json["status"]) == (3, "awaiting_candidates")
    evaluate("freeze", "old")
    assert evaluate("resume", done.json["run"], "--json").json["status"] == "awaiting_candidates"
    assert model.requests == []
    evaluate("freeze", "new")
    jobs_run_due("evaluation.run")
    assert evaluate("report", done.json["run"], "--json").figures["win_rate"]["count"] == 1


def test_reviewers_judge_places_and_the_report_waits_for_the_last_pair(compare, evaluate, agent):
    done = compare(replies(6, PLAIN), replies(6, GOOD), "--reviewers", "--seed", 5)
    run, reviewer = Run.objects.get(), make_user("reviewer", agent)
    while result := result_next(run=run, user=reviewer):
        assert evaluate("report", run.pk, "--json").json["status"] == "awaiting_reviews"
        place = ["first", "second"][pairs.order(5, result.case.key).index("new")]
        pair_rate(result=result, user=reviewer, choices=choice(place))
        with pytest.raises(Conflict):
            pair_rate(result=result, user=reviewer, choices=choice(place))
    assert evaluate("report", done.json["run"], "--json").figures["winner"] == "new"


def test_scores_say_who_gave_them_and_what_could_not_be_scored(evaluate, model, agent):
    Provider.objects.create(name="second opinion", base_url=model.base_url, model="other-model")
    unusable = [marks(7)] * 3  # One for each output method.
    model.answer("RubricScore", marks(3), marks(4, ["unbacked_promise"]), marks(4), *unusable)
    written = replies(4)
    written[2]["reply"] = BAD
    files = write("s.jsonl", scenarios(4)), write("r.jsonl", written)
    done = evaluate("score", *files, "--judge", "second opinion", "--concurrency", 1, "--min-pass", 30, "--json")

    def rows(done):
        return {row["id"]: (row["outcome"], row["total"], row["scorer"]) for row in done.table("scores")}

    assert rows(done) == {
        "s0": ("passed", 75, "other-model"),
        "s1": ("failed", 100, "other-model"),
        "s2": ("failed", 100, "other-model"),
        "s3": ("unscored", None, None),
    }
    assert (done.code, done.figures["passed"]["total"], done.figures["unjudged"]) == (3, 3, 1)

    person, results = make_user("reviewer", agent, name="mei"), list(Run.objects.get().results.all())
    for result, mark in ((results[0], 4), (results[0], 1), (results[2], 4), (results[3], 4)):
        reply_rate(result=result, user=person, marks=marks(mark))
    after = evaluate("report", done.json["run"], "--json")
    assert [rows(after)[key] for key in ("s0", "s2", "s3")] == [
        ("failed", 25, "mei"),
        ("failed", 100, "mei"),
        ("passed", 100, "mei"),
    ]
    assert (after.code, results[0].ratings.count(), results[0].finding["rating"]["scorer_kind"]) == (1, 2, "model")


def test_drafting_uses_the_settings_on_trial_and_freezes_the_replies(evaluate, model, agent):
    thanks = scenario("thanks", input="Thanks!", history=[{"role": "assistant", "content": GOOD}])
    file = write("s.jsonl", [scenario(), thanks, scenario("crisis")])
    model.answer("SafetyVerdict", verdict(), verdict(), verdict(safety_level="crisis"))
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD))
    changes = ["--change", "instructions=Be very brief.", "--change", 'knowledge=["Desks come assembled."]']
    done = evaluate("draft", file, "--name", "brief", "--concurrency", 1, "--json", *changes)

    assert (done.code, done.figures["rewritten"]) == (0, 1)
    written = DataSet.objects.get(name="brief")
    answer, silence, crisis = (line["reply"] for line in lines_of(written))
    assert (answer, silence, bool(written.frozen_at)) == (GOOD, "", True)
    assert "safe" in crisis
    prompt = model.prompts("ReplyDraft")[0]
    assert ("Be very brief." in prompt, "assembled" in prompt, "ship free" in prompt) == (True, True, False)
    agent.refresh_from_db()
    assert (agent.instructions, agent.versions.count()) == ("", 1)


def test_replies_are_not_frozen_until_all_are_written(evaluate, model):
    model.answer("ReplyDraft", drafted(), Status(401), drafted())
    done = evaluate("draft", write("s.jsonl", scenarios(2)), "--name", "next", "--concurrency", 1, "--json")
    assert (done.code, DataSet.objects.get(name="next").frozen_at) == (3, None)
    assert evaluate("resume", done.json["run"]).code == 0
    assert DataSet.objects.get(name="next").cases.count() == 2
