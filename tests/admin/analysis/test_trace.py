from django.urls import reverse

from audit.events import SYSTEM
from replyqa.review.decisions import draft_approve
from tests.support.analysis import say
from tests.support.desk import CRISIS, EDIT
from tests.support.factories import BAD, GOOD, drafted, submit
from tests.support.pages import soup_of, text_of


def steps(client, turn):
    page = soup_of(client.get(reverse("turn_trace", args=[turn.pk])))
    return [(step.select_one(".rq-heading").text, " ".join(step.text.split())) for step in page.select(".steps > li")]


def test_each_step_has_its_time_and_each_attempt_its_verdict(analyst, shop, model):
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD))
    names, texts = zip(*steps(analyst, submit(shop)), strict=True)

    assert names == ("Safety analysis", "Plan and evidence", "Draft", "Gate", "Rewrite", "Gate")
    assert all(" ms" in text for text in texts)
    expected = [("Safe", "scripted"), ("catalogue",), ("scripted",), ("Failed", BAD), ("scripted",), ("Passed", GOOD)]
    assert [
        tuple(part for part in parts if part in text) for parts, text in zip(expected, texts, strict=True)
    ] == expected


def test_the_check_of_a_reviewers_edit_follows_the_turns_own_steps(analyst, shop):
    turn = say(shop, draft=BAD)
    draft_approve(draft_id=turn.draft_id, revision=1, actor=SYSTEM, text=EDIT)
    assert EDIT in steps(analyst, turn)[-1][1]


def test_a_crisis_shows_its_fixed_reply(analyst, shop):
    turn = say(shop, "I can't go on.", judged=CRISIS)
    shown = text_of(analyst.get(reverse("turn_trace", args=[turn.pk])))
    assert " ".join(turn.delivery.message.text.split()) in shown


def test_a_turn_that_has_not_run_says_so(analyst, shop):
    assert "No step has been recorded." in text_of(
        analyst.get(reverse("turn_trace", args=[submit(shop, wait=False).pk]))
    )
