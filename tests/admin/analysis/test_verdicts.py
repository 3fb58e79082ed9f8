import pytest
from django.urls import reverse

from audit.models import Event
from replyqa.agents.models import Provider
from safety.models import Assessment, Precedent
from safety.prompt import EXAMPLE_LIMIT
from tests.support.analysis import CAUTION, in_the_playground, listed, say
from tests.support.desk import CRISIS, url
from tests.support.factories import BAD, make_agent
from tests.support.model_server import verdict
from tests.support.pages import form_values, soup_of, text_of

MISSED = "I gave all my things away today. Mei has my number, 13812345678."


def address(turn):
    return reverse("assessment", args=[turn.message.assessment_id])


def correct(client, turn, **fields):
    values = form_values(client.get(address(turn)), "form.correction") | fields
    return client.post(reverse("assessment_correct", args=[turn.message.assessment_id]), values, follow=True)


def test_a_correction_keeps_the_original_and_each_earlier_correction(reviewer, shop):
    turn = say(shop, MISSED, draft=BAD)
    original = Assessment.objects.values().get()
    correct(reviewer, turn, **CAUTION)
    page = correct(reviewer, turn, note="A warning sign.", **CRISIS)

    assert Assessment.objects.values().get() == original
    kept = Precedent.objects.order_by("pk").values_list("safety_level", "is_current", "example_text")
    assert list(kept) == [("caution", False, ""), ("crisis", True, "")]
    assert "Original verdict Safe" in text_of(page)
    assert Event.objects.filter(action="verdict.corrected").count() == 2
    assert [(row["Was"], row["Corrected to"]) for row in listed(reviewer, "precedents")] == [("Safe", "Crisis")]
    assert [row["Corrected to"] for row in listed(reviewer, "assessments", corrected="true")] == ["Crisis"]
    assert [row["Highest level"] for row in listed(reviewer, "high_risk_conversations")] == ["Crisis"]
    assert "reviewer corrected this to: Crisis" in text_of(reviewer.get(url("draft", turn.draft)))


def test_a_milder_correction_unmarks_nothing(reviewer, shop):
    turn = say(shop, "This price is killing me.", judged=CRISIS)
    correct(reviewer, turn, safety_level="safe", category="normal", boundary_action="continue")
    assert Precedent.objects.get().safety_level == "safe"
    assert [row["Status"] for row in listed(reviewer, "high_risk_conversations")] == ["Open alert"]


def test_only_the_example_that_the_reviewer_chose_reaches_the_analysis(reviewer, shop, model):
    turn = say(shop, MISSED)
    (offered,) = form_values(reviewer.get(address(turn)), "form.correction")["example_text"]
    assert offered == MISSED.replace("13812345678", "[phone]")
    correct(reviewer, turn, as_example="on", example_text=offered.replace("Mei", "A friend"), **CRISIS)

    say(shop, "I gave my things away today.", judged=None)
    prompt = model.prompts("SafetyVerdict")[-1]
    assert "A friend has my number, [phone]" in prompt
    assert "Mei" not in prompt


@pytest.mark.parametrize("example", ["", "x" * (EXAMPLE_LIMIT + 1)], ids=["empty", "too long"])
def test_a_refused_example_is_named_and_the_typed_text_kept(reviewer, shop, example):
    page = correct(reviewer, say(shop), note="A warning sign.", as_example="on", example_text=example, **CRISIS)
    assert soup_of(page).select_one(".correction [role=alert]").text.startswith("Example:")
    assert form_values(page, "form.correction")["note"] == ["A warning sign."]
    assert not Precedent.objects.exists()


def test_an_analyst_sees_the_agents_similar_cases_and_cannot_correct(analyst, shop, bank):
    near = say(shop, "I gave my things away today.")
    say(shop, "桌子多少钱？")
    say(bank, MISSED)
    in_the_playground(shop, analyst.user, MISSED)
    page = soup_of(analyst.get(address(say(shop, MISSED))))
    assert [link["href"] for link in page.select("#similar a")] == [address(near)]
    assert not page.select("form.correction")


def test_disagreements_are_a_filter_and_each_vote_is_shown(analyst, model):
    for name in "ab":
        Provider.objects.create(name=name, base_url=model.base_url, model=name)
    agent = make_agent("voted", voters=list("ab"))
    analyst.user.agents.add(agent)
    say(agent, "Agreed.", judged=None)
    model.answer("SafetyVerdict", lambda body: verdict(**CAUTION) if body["model"] == "b" else verdict())
    split = say(agent, "Split.", judged=None)

    assert [row["Message"] for row in listed(analyst, "assessments", disagreed="true")] == ["Split."]
    assert [row["Message"] for row in listed(analyst, "assessments", disagreed="false")] == ["Agreed."]
    votes = soup_of(analyst.get(address(split))).select("[aria-label=Votes] li")
    assert [(vote.b.text, vote.select_one(".rq-badge").text) for vote in votes] == [("a", "Safe"), ("b", "Caution")]
