import pytest

from audit.models import Event
from replyqa.memory.models import Memory
from tests.memory.talking import noted, profile, remembered
from tests.support.factories import api_client, make_agent


@pytest.fixture
def budget(talk):
    talk.say("I keep bees", noted("I keep bees"), contact="bob", conversation="c-2")
    talk.say("My budget is 500", profile("budget", "500", "budget is 500"))
    return f"/api/v1/memories/{Memory.objects.get(field='budget').pk}/"


def test_list_correct_and_delete(talk, budget):
    client = api_client(talk.agent, "reviewer")
    for query in ("contact=ann", "conversation=c-1", "kind=profile"):
        [listed] = client.get(f"/api/v1/memories/?{query}").json()["results"]
        assert (listed["field"], listed["text"], listed["quote"]) == ("budget", "500", "budget is 500")
    assert client.patch(budget, {"text": "5000"}).json()["text"] == "5000"
    talk.say("Hello", conversation="c-3")
    assert '{"budget": "5000"}' in talk.prompt
    assert client.delete(budget).status_code == 204
    assert (client.get(budget).status_code, remembered()) == (404, ["I keep bees"])
    events = Event.objects.filter(action__startswith="memory.").order_by("pk")
    assert list(events.values_list("action", "details")) == [("memory.corrected", {}), ("memory.deleted", {})]


@pytest.mark.parametrize("body", [{}, {"text": " "}, {"text": "x" * 301}, {"text": 5}])
def test_a_bad_correction_names_its_field(talk, budget, body):
    response = api_client(talk.agent, "reviewer").patch(budget, body)
    assert (response.status_code, response.json()["error"]["field"]) == (400, "text")


def test_who_may_do_what(talk, budget):
    def statuses(agent, role):
        client = api_client(agent, role)
        return [
            client.get(budget).status_code,
            client.patch(budget, {"text": "6"}).status_code,
            client.delete(budget).status_code,
        ]

    assert statuses(talk.agent, "bot") == [403, 403, 403]
    assert statuses(talk.agent, "analyst") == [200, 403, 403]
    assert statuses(make_agent("other"), "reviewer") == [404, 404, 404]
    assert statuses(talk.agent, "app") == [200, 200, 204]
