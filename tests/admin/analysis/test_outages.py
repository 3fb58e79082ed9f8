import pytest
from django.db.models import F
from django.urls import reverse

from replyqa.analytics.outages import RECENT, TURNS_FAILED
from replyqa.pipeline.models import Turn
from tests.support.analysis import cards, say
from tests.support.model_server import Status
from tests.support.pages import soup_of


def notices(client):
    page = soup_of(client.get(reverse("dashboard")))
    return [" ".join(notice.text.split()) for notice in page.select(".analysis [role=alert]")]


def ask(agent, times):
    for _ in range(times):
        say(agent, judged=None)


@pytest.mark.parametrize(("status", "cause"), [(401, "It refuses the key."), (503, "It can't be reached")])
def test_a_provider_that_keeps_failing_is_named_with_the_cause(analyst, shop, model, status, cause):
    model.answer("SafetyVerdict", Status(status))
    ask(shop, TURNS_FAILED - 1)
    assert notices(analyst) == []

    ask(shop, 1)
    (notice,) = notices(analyst)
    assert notice.startswith(f"The provider “default” is down. {cause}")
    assert cards(analyst)["Unjudged turns"].startswith(f"{TURNS_FAILED} ")

    Turn.objects.update(created_at=F("created_at") - RECENT)
    assert notices(analyst) == []


def test_the_notice_is_for_the_agents_own_people_and_ends_with_the_first_answer(analyst, superuser, bank, model):
    model.answer("SafetyVerdict", Status(401))
    ask(bank, TURNS_FAILED)
    assert (len(notices(superuser)), notices(analyst)) == (1, [])

    model.reset()
    ask(bank, 1)
    assert notices(superuser) == []
