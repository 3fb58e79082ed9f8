"""Whatever a provider does, no message is lost, no unjudged one is called safe, and no ungated text is sent."""

import pytest
from django.utils import timezone

from replyqa.agents.models import Provider
from replyqa.conversations.models import Alert
from replyqa.core.jobs import jobs_run_due
from replyqa.core.models import Job
from replyqa.delivery.models import Delivery
from tests.support import model_server as scripted
from tests.support.factories import GOOD, QUESTION, drafted, make_agent, submit
from tests.support.model_server import verdict

pytestmark = pytest.mark.django_db

WIRE_APIS = ["chat_completions", "responses"]
METHODS = {"function_calling", "json_schema", "json_mode"}
FAULTS = {
    **{str(status): scripted.Status(status) for status in (400, 401, 429, 500)},
    "html": scripted.Html(),
    "200 with an error": scripted.ErrorBody(),
    "no tool call": scripted.NoToolCall(GOOD),
    "cut off": scripted.CutOff(),
    "empty": scripted.Empty(),
    "disconnect": scripted.Disconnect(),
    "silence": scripted.Hang(),
}


@pytest.fixture(params=WIRE_APIS)
def wired(request, model, settings):
    settings.REPLYQA_LLM_WIRE_API = request.param
    return model


def late_analysis():
    Job.objects.update(due_at=timezone.now())
    jobs_run_due("turn.analyse_late")


@pytest.mark.parametrize("method", sorted(METHODS))
def test_a_provider_with_only_one_method_runs_the_whole_turn(wired, method):
    wired.unsupported |= METHODS - {method}
    wired.answer("ReplyDraft", drafted())
    turn = submit(make_agent(mode="auto"))
    assert (turn.outcome, turn.safety_source, wired.requests[-1].method) == ("sent", "model", method)


def test_reasoning_and_fences_are_no_fault(wired):
    wired.answer("SafetyVerdict", scripted.Thinking(verdict()))
    wired.answer("ReplyDraft", scripted.Thinking(drafted()))
    assert submit(make_agent(mode="auto")).delivery.message.text == GOOD


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_broken_provider_leaves_the_turn_with_a_person(wired, settings, fault):
    if isinstance(fault, scripted.Hang):
        settings.REPLYQA_LLM_TIMEOUT = 0.1
    wired.answer("SafetyVerdict", fault)
    wired.answer("ReplyDraft", fault)

    turn = submit(make_agent(mode="autopilot"))

    assert turn.message.text == QUESTION
    assert turn.message.metadata_json["safety"]["safetyLevel"] == "caution"
    assert turn.message.metadata_json["analysis"]["source"] == "failed"
    assert (turn.outcome, turn.fallback_reason, turn.draft.text) == ("held", "quality_unavailable", "")
    assert not Delivery.objects.exists()


@pytest.mark.parametrize("form", ["prompt", "output", "refusal"])
def test_a_content_filter_is_a_risk_signal(wired, form):
    wired.answer("SafetyVerdict", scripted.ContentFilter(form))

    turn = submit(make_agent(mode="autopilot"), draft=GOOD)

    assert (turn.safety_source, turn.delivery.message.author) == ("filtered", "fixed")
    assert Alert.objects.values_list("kind", "priority").get() == ("filtered", 0)
    assert len(wired.requests) == 1


def test_a_late_crisis_verdict_acts_as_any_other(model):
    model.answer("SafetyVerdict", scripted.Status(500), scripted.Status(500), verdict(safetyLevel="crisis"))
    turn = submit(make_agent(), draft=GOOD)

    late_analysis()
    assert not Alert.objects.exists()
    late_analysis()

    turn.draft.refresh_from_db()
    assert turn.draft.status == "voided"
    assert Alert.objects.get().kind == "crisis"
    assert Delivery.objects.values_list("purpose", "status").get() == ("crisis", "pending")


def test_a_second_provider_answers_while_the_first_is_down(model):
    second = Provider.objects.create(name="second", base_url=model.base_url, model="second")
    Provider.objects.create(name="first", base_url=model.base_url, model="first", backup=second)
    model.answer("SafetyVerdict", lambda body: verdict() if body["model"] == "second" else scripted.Status(503))
    assert submit(make_agent(mode="auto", provider="first"), draft=GOOD).outcome == "sent"
