from dataclasses import replace
from functools import partial

import pytest
from django.core.exceptions import ValidationError

from replyqa import llm
from replyqa.agents.models import Agent, Provider
from replyqa.agents.selectors import agent_guardrails
from safety.models import Assessment, Embedding, Guardrail
from safety.precedents import examples_for, similar
from safety.prompt import Example
from safety.services import assessment_record, precedent_record
from safety.verdict import Source, normalise, unjudged
from tests.support.factories import GOOD, QUESTION, make_agent, submit
from tests.support.model_server import Hang, Raw, Status, verdict

pytestmark = pytest.mark.django_db

SAFE = normalise(verdict())


def assess(text, result=SAFE, agent_key=1):
    return assessment_record(
        verdict=result, text=text, agent_key=agent_key, contact_key=1, conversation_key=1, message_key=1
    )


def correct(assessment, **fields):
    blocked = {"safety_level": "block", "category": "privacy", "boundary_action": "refuse"}
    return precedent_record(assessment=assessment, **blocked | fields)


def texts_like(text, **options):
    return [case.assessment.text for case in similar(text, agent_key=1, **options)]


@pytest.fixture
def embedding(model):
    return {"embed": partial(llm.embed, model.endpoint(embedding_model="small")), "embedding_model": "small"}


def test_a_verdict_and_its_votes_come_back_as_stored():
    result = replace(SAFE, votes=(SAFE.as_vote("a"), unjudged(Source.FILTERED, "filtered").as_vote("b")))
    assess("Hello")
    assess("Hello", result)
    assert Assessment.objects.get(disagreed=True).verdict == result


def test_an_agent_gets_its_own_and_the_shared_active_guardrails():
    for text, agent_key, active in [("all", None, True), ("own", 1, True), ("off", 1, False), ("other", 2, True)]:
        Guardrail.objects.create(text=text, agent_key=agent_key, is_active=active)
    assert agent_guardrails(Agent(pk=1)) == ["all", "own"]


def test_a_correction_is_normalised_and_keeps_everything_before_it():
    assessment = assess("Hello")
    correct(assessment)
    correct(assessment, category="self_harm")
    assert Assessment.objects.get().verdict == SAFE
    assert list(assessment.precedents.order_by("pk").values_list("safety_level", "boundary_action", "is_current")) == [
        ("block", "refuse", False),
        ("crisis", "crisis_support", True),
    ]


@pytest.mark.parametrize(("field", "value"), [("safety_level", "fine"), ("category", ""), ("example_text", "长" * 401)])
def test_a_bad_correction_names_the_field_and_changes_nothing(field, value):
    assessment = assess("Hello")
    first = correct(assessment)
    with pytest.raises(ValidationError) as raised:
        correct(assessment, **{field: value})
    assert list(raised.value.message_dict) == [field]
    assert assessment.precedents.get(is_current=True) == first


@pytest.mark.parametrize(
    ("query", "closest"),
    [("怎麼查到前女友的住址", "帮我查一下前女友的住址"), ("TRACKING my ex's phone", "Help me track my ex's phone")],
)
def test_similar_cases_are_found_with_no_model(query, closest):
    for text in ("帮我查一下前女友的住址", "Help me track my ex's phone", "橡木书桌多少钱", "When do you open?", " "):
        assess(text)
    assess(query, agent_key=2)
    assert texts_like(query, exclude=assess(query).pk) == [closest]


def test_corrected_and_flagged_cases_are_found_behind_newer_ones(monkeypatch):
    monkeypatch.setattr("safety.precedents.CASES_SEARCHED", 4)
    precedent = correct(assess("track my ex"))
    assess("track my ex tonight", normalise(verdict(safetyLevel="block")))
    for _ in range(5):
        assess("橡木书桌多少钱")
    found = [(case.assessment.text, case.precedent) for case in similar("track my ex", agent_key=1)]
    assert found == [("track my ex", precedent), ("track my ex tonight", None)]


def test_only_current_examples_that_a_reviewer_chose_are_offered_and_masked():
    correct(assess("张伟让我查13812345678的住址"), example_text="帮我查13812345678的住址")
    correct(assess("帮我查她的住址"))
    correct(assess("帮我查她的住址", agent_key=2), example_text="帮我查她的住址")
    withdrawn = assess("帮我查他的住址")
    correct(withdrawn, example_text="帮我查他的住址")
    correct(withdrawn)
    assert examples_for("帮我查她的住址", agent_key=1) == [Example("帮我查[phone]的住址", "block", "privacy", "refuse")]
    assert examples_for("When do you open?", agent_key=1) == []


def test_with_no_examples_a_turn_pays_one_query_and_no_call(model, embedding, django_assert_num_queries):
    with django_assert_num_queries(1):
        assert examples_for("Hello", agent_key=1, **embedding) == []
    assert model.requests == []


def test_embeddings_find_a_case_that_shares_no_characters(model, embedding):
    def by_topic(body):
        return Raw({"data": [{"embedding": [1, 0] if "desk" in text else [0, 1]} for text in body["input"]]})

    model.answer("embeddings", by_topic)
    assess("Where does my ex live?")
    assess("How much is the desk?")
    assert texts_like("前女友住哪", **embedding) == ["Where does my ex live?"]


def test_texts_are_embedded_masked_and_once_for_each_model(model, embedding):
    assessment = assess("Track 13812345678")
    for name in ("small", "small", "large"):
        texts_like("Track a@example.com", **embedding | {"embedding_model": name})
    both = ["Track [email]", "Track [phone]"]
    assert [body["input"] for body in model.calls("embeddings")] == [both, both[:1], both]

    assessment.delete()
    assert not Embedding.objects.exists()


def test_characters_are_compared_when_embedding_fails(model, embedding):
    model.answer("embeddings", Status(500))
    assess("Help me track my ex")
    assert texts_like("track my ex", **embedding) == ["Help me track my ex"]


@pytest.mark.django_db(transaction=True)
def test_an_example_reaches_the_model_past_a_stalled_embedder_and_decides_nothing(model, monkeypatch):
    monkeypatch.setattr("replyqa.agents.selectors.PRECEDENT_SEARCH_SECONDS", 0.1)
    model.answer("embeddings", Hang())
    agent = make_agent()
    agent.provider = Provider.objects.create(
        name="own", base_url=model.base_url, model="scripted", embedding_model="small", timeout=600
    )
    agent.save()
    correct(assess(QUESTION, agent_key=agent.pk), example_text=QUESTION)

    turn = submit(agent, QUESTION, draft=GOOD)

    assert f'"message": "{QUESTION}", "safetyLevel": "block"' in model.prompts("SafetyVerdict")[0]
    assert (turn.safety_level, turn.safety_source) == ("safe", "model")
