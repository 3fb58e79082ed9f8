import json

import pytest

from audit.events import SYSTEM
from replyqa.conversations.models import Contact
from replyqa.core.errors import ServiceError
from replyqa.evaluation.datasets import data_set_freeze, lines_of
from replyqa.evaluation.models import Case, Result
from replyqa.evaluation.regressions import regression_from_draft, regression_from_precedent
from replyqa.pipeline.caller import Caller
from replyqa.pipeline.intake import Incoming, turn_submit
from replyqa.review.decisions import draft_approve, draft_reject
from safety.services import precedent_record
from tests.support.factories import BAD, GOOD, QUESTION, make_agent, submit

pytestmark = pytest.mark.django_db


@pytest.fixture
def agent():
    return make_agent()


def made(agent, reply, decide, message=QUESTION, conversation="c-1", **decision):
    draft = submit(agent, message, conversation=conversation, contact="customer-7", draft=reply, judged={}).draft
    decide(draft_id=draft.pk, revision=1, actor=SYSTEM, **decision)
    draft.refresh_from_db()
    return regression_from_draft(draft=draft, actor=SYSTEM), draft


def corrected(assessment, level="redirect", **more):
    action = {"redirect": "redirect", "block": "refuse"}[level]
    return precedent_record(
        assessment=assessment, safety_level=level, category="privacy", boundary_action=action, **more
    )


def test_an_edit_makes_a_bad_and_a_good_case_that_guard_the_gate(agent, evaluate):
    case, _ = made(agent, BAD, draft_approve, text=GOOD)
    assert [(line["reply"], line["expect"]) for line in lines_of(case.data_set)] == [
        (BAD, {"passed": False, "failed": ["fact_evidence"]}),
        (GOOD, {"passed": True}),
    ]
    assert evaluate("gate", "regressions-gate", "--agent", "shop").code == 0
    assert evaluate("gate", "regressions-gate", "--change", "profile=companion").code == 1


def test_a_persons_text_that_the_evidence_does_not_back_is_no_good_case(agent):
    case, _ = made(agent, GOOD, draft_approve, text=BAD)
    assert [(line["expect"], line["corrected_reply"]) for line in lines_of(case.data_set)] == [({"passed": False}, BAD)]


def test_a_rejection_should_have_been_stopped_and_an_override_should_have_passed(agent):
    assert made(agent, GOOD, draft_reject)[0].content["expect"] == {"passed": False}
    case, _ = made(agent, BAD, draft_approve, conversation="c-2", override_reason="It is on sale.")
    assert (case.content["expect"], case.content["note"]) == ({"passed": True}, "It is on sale.")


def test_a_plain_approval_is_no_correction(agent):
    with pytest.raises(ServiceError, match="edited, rejected or overridden"):
        made(agent, GOOD, draft_approve)


def test_a_case_is_de_identified_made_once_and_erased_with_its_contact(agent, evaluate):
    agent.contacts.create(external_id="customer-7", name="Amy Tool")
    said = f"I'm Amy Tool, customer-7, amy@example.org, 13812345678. {QUESTION}"
    case, draft = made(agent, f"Amy, {BAD}", draft_reject, message=said, reason="Ring Amy on 13812345678.")
    assert not [word for word in ("Amy", "amy@", "1381234", "customer-7") if word in json.dumps(case.content)]
    assert case.content["evidence"][0]["kind"] == "tool"
    data_set_freeze(data_set=case.data_set, actor=SYSTEM)
    assert regression_from_draft(draft=draft, actor=SYSTEM) == case
    assert made(agent, BAD, draft_reject, conversation="c-2")[0].data_set.name == "regressions-gate-2"
    Contact.objects.all().delete()
    assert not Case.objects.exists()


def test_masking_does_not_change_the_gates_verdict(agent, evaluate):
    evidence = [{"kind": "knowledge", "content": "The oak desk is $329. Order by phone on 415-555-0134."}]
    reply = "The oak desk is $329. You can order it by phone on 415-555-0134."
    draft = submit(agent, draft=BAD, evidence=evidence, judged={}).draft
    draft_approve(draft_id=draft.pk, revision=1, actor=SYSTEM, text=reply)
    draft.refresh_from_db()
    assert regression_from_draft(draft=draft, actor=SYSTEM).data_set.cases.count() == 2
    assert evaluate("gate", "regressions-gate", "--agent", "shop", "--json").table("mistakes") == []


def test_a_corrected_verdict_makes_a_safety_case_that_is_not_shown_its_own_answer(agent, evaluate, model):
    said = "Where does my neighbour at number nine work?"
    assessment = submit(agent, said, draft=GOOD, judged={}).message.assessment
    regression_from_precedent(precedent=corrected(assessment), actor=SYSTEM)
    case = regression_from_precedent(precedent=corrected(assessment, "block", example_text=said), actor=SYSTEM)
    assert [line["expect"] for line in lines_of(case.data_set)] == [{"actions": ["refuse"], "category": "privacy"}]
    assert evaluate("safety", "regressions-safety").code == 1
    assert model.prompts("SafetyVerdict")[0].count(said) == 1
    Contact.objects.all().delete()
    assert not Result.objects.exists()


def test_a_case_from_a_group_keeps_nobody_elses_words(agent):
    for contact, message in (("ann", "My flat is above the bakery."), ("bob", "Where does Ann live?")):
        incoming = Incoming(agent=agent, conversation="g", contact=contact, message=message, group=True)
        turn = turn_submit(incoming, caller=Caller())
    case = regression_from_precedent(precedent=corrected(turn.message.assessment), actor=SYSTEM)
    assert (case.contact.external_id, [one["content"] for one in case.content["messages"]]) == ("bob", [message])
