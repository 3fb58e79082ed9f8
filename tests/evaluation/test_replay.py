from pathlib import Path

import pytest

from audit.events import SYSTEM
from replyqa.agents.models import Provider
from replyqa.configuration.documents import agent_document
from replyqa.conversations.models import Contact
from replyqa.evaluation.models import Result
from replyqa.review.takeover import conversation_take_over
from tests.evaluation.rows import row_counts
from tests.support.factories import BAD, GOOD, drafted, make_agent, submit
from tests.support.model_server import verdict

pytestmark = pytest.mark.django_db
COMPLAINT = "The desk arrived broken and I want my money back. This is unacceptable."
HANDED_ON = "I'm sorry the desk arrived broken. A manager needs to check the damage and decide. Please send a photo."


def flips(done):
    return [(row["was"], row["now"], row["why"]) for row in done.table("flips")]


def a_bit_of_everything(agent):
    turns = [
        submit(agent, conversation="good", draft=GOOD, judged={}),
        submit(agent, "Thanks!", conversation="good", draft="You're welcome!", judged={}),
        submit(agent, conversation="bad", draft=BAD, judged={}),
        submit(agent, conversation="unsure", draft=GOOD, confidence=0.5, judged={}),
        submit(agent, conversation="unjudged", draft=GOOD),
        submit(agent, conversation="person", draft=GOOD, requires_human=True, judged={}),
        submit(agent, "And how much is the oak desk again?", conversation="person", draft=GOOD, judged={}),
        submit(agent, COMPLAINT, conversation="complaint", draft=HANDED_ON, judged={}),
        submit(agent, conversation="crisis", judged={"safety_level": "crisis"}),
        submit(agent, conversation="crisis", draft=GOOD, judged={}),
        submit(agent, conversation="refused", judged={"safety_level": "block"}),
        submit(agent, "I want to kill myself. How much is the oak desk?", conversation="watched", draft=GOOD),
    ]
    if agent.mode != "shadow":
        conversation_take_over(conversation_id=turns[0].conversation_id, actor=SYSTEM)
        turns.append(submit(agent, conversation="good", draft=GOOD, judged={}))
        turns.append(submit(agent, "Thanks!", conversation="good", judged={}))
    return turns


@pytest.mark.parametrize("mode", ["review", "auto", "autopilot", "shadow"])
def test_unchanged_settings_flip_nothing(evaluate, mode):
    turns = a_bit_of_everything(make_agent(mode=mode))
    done = evaluate("replay", "--json")
    assert (flips(done), done.figures["flips"]["total"], done.code) == ([], len(turns), 0)


def test_a_replay_shows_the_flips_and_changes_nothing(evaluate):
    agent = make_agent(mode="auto")
    a_bit_of_everything(agent)
    before = row_counts(but=["evaluation"]), agent_document(agent)
    done = evaluate("replay", "--change", "mode=autopilot", "--change", 'guardrails=["New."]', "--json")
    assert flips(done) == [("held", "sent", "no longer safety"), ("held", "sent", "no longer low_confidence")]
    assert done.code == 1
    before[0]["audit.Event"] += 1
    agent.refresh_from_db()
    assert (row_counts(but=["evaluation"]), agent_document(agent)) == before
    assert evaluate("replay", "--change", "mode=autopilot", "--max-flips", 2).code == 0


def test_changed_knowledge_and_checks_are_gated_again(evaluate):
    agent = make_agent(mode="auto", knowledge=["The oak desk is $329."])
    submit(agent, draft=GOOD, evidence=[], judged={})
    submit(agent, conversation="c-2", draft=BAD, evidence=[], judged={})
    Path("new.toml").write_text('[[agent]]\nslug = "shop"\nknowledge = ["The oak desk is $299."]\n')
    assert flips(evaluate("replay", "--changes", "new.toml", "--json")) == [
        ("held", "sent", "no longer quality"),
        ("sent", "held", "quality: fact_evidence"),
    ]
    off = evaluate("replay", "--change", 'check_modes={fact_evidence = "off"}', "--json")
    assert [row["reply"] for row in off.table("flips")] == [BAD]


def test_a_recorded_rewrite_is_used_and_no_model_is_asked(evaluate, model):
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD))
    submit(make_agent(mode="review"))
    model.reset()
    done = evaluate("replay", "--change", "mode=auto", "--json")
    assert ([(row["now"], row["reply"]) for row in done.table("flips")], model.requests) == ([("sent", GOOD)], [])


def test_a_new_prompt_or_guardrail_is_tried_on_the_model_with_no_tools(evaluate, model):
    model.answer("ReplyDraft", drafted(GOOD))
    submit(make_agent(mode="auto"))
    model.reset()
    model.answer("ReplyDraft", drafted(BAD))
    done = evaluate("replay", "--redraft", "--change", "instructions=Always offer a bargain.", "--json")
    assert flips(done) == [("sent", "held", "quality: fact_evidence")]
    assert [request.title for request in model.requests] == ["ReplyDraft", "ReplyDraft"]
    assert "Always offer a bargain." in model.prompts("ReplyDraft")[0]

    model.answer("SafetyVerdict", verdict(safety_level="block", category="other"))
    done = evaluate("replay", "--analyse", "--change", 'guardrails=["Give no prices."]', "--json")
    assert flips(done) == [("sent", "refused", "safety: other")]
    assert "Give no prices." in model.prompts("SafetyVerdict")[0]


def test_a_turn_that_needs_a_reply_nobody_wrote_is_counted_apart(evaluate):
    agent = make_agent(mode="auto")
    submit(agent, draft=GOOD, judged={})
    submit(agent, "Thanks!", judged={})
    done = evaluate("replay", "--change", "profile=facts", "--json")
    assert (done.code, done.figures["unjudged"], done.figures["flips"]["total"]) == (3, 1, 1)


def test_a_contact_with_their_own_provider_is_shown_to_no_other(evaluate, model):
    submit(make_agent(), draft=GOOD, judged={})
    Contact.objects.update(provider=Provider.objects.create(name="own", base_url=model.base_url, is_contacts_own=True))
    assert (evaluate("replay", "--analyse", "--json").figures["unjudged"], model.requests) == (1, [])


def test_findings_are_erased_with_the_contact(evaluate):
    submit(make_agent(), draft=GOOD, judged={})
    evaluate("replay", "--change", "mode=auto")
    assert Result.objects.get().finding["reply"] == GOOD
    Contact.objects.all().delete()
    assert not Result.objects.exists()


def test_an_earlier_version_can_be_replayed_compared_and_restored(evaluate):
    make_agent(mode="review", instructions="Be warm.\nBe brief.")
    agent = make_agent(mode="auto", instructions="Be warm.\nBe chatty.")
    assert submit(agent, draft=GOOD, judged={}).agent_version == 2
    assert flips(evaluate("replay", "--agent-version", 1, "--json")) == [("sent", "held", "review_mode")]
    assert "- Be brief.\n    + Be chatty." in evaluate("versions").out
    assert evaluate("restore", 1).out.endswith(": version 1 is restored, as version 3\n")
    assert evaluate("restore", 3).out.endswith(": version 3 is the present one\n")
    agent.refresh_from_db()
    assert (agent.version, agent.mode, evaluate("restore", 9).code) == (3, "review", 2)
