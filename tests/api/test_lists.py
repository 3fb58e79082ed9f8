import pytest

from tests.support.factories import BAD, GOOD, api_client, make_agent, submit

pytestmark = pytest.mark.django_db

REDIRECT = {"safetyLevel": "redirect", "category": "manipulation", "boundaryAction": "redirect"}


@pytest.fixture
def analyst():
    agent = make_agent(mode="autopilot")
    submit(agent, conversation="fine", contact="ann", draft=GOOD, judged={})
    submit(agent, conversation="wrong", draft=BAD, judged={})
    submit(agent, conversation="risky", draft=GOOD, judged=REDIRECT)
    submit(make_agent("other"), conversation="theirs", draft=BAD, judged={"safetyLevel": "redirect"})
    return api_client(agent, "analyst")


FILTERS = {
    "": {"fine", "wrong", "risky"},
    "conversation=wrong": {"wrong"},
    "conversation=theirs": set(),
    "contact=ann": {"fine"},
    "safety_level=redirect": {"risky"},
    "category=normal": {"fine", "wrong"},
    "high_risk=true": {"risky"},
    "high_risk=false": {"fine", "wrong"},
    "failed_check=fact_evidence": {"wrong"},
    "created_after=2020-01-01": {"fine", "wrong", "risky"},
    "created_before=2020-01-01T08:00:00%2B08:00": set(),
}


@pytest.mark.parametrize(
    ("resource", "column"), [("conversations", "id"), ("messages", "conversation"), ("audits", "conversation")]
)
def test_filters_mean_the_same_on_every_list(analyst, resource, column):
    found = {
        query: {row[column] for row in analyst.get(f"/api/v1/{resource}/?{query}").json()["results"]}
        for query in FILTERS
    }
    assert found == FILTERS


def test_cursors_walk_the_whole_list_once(analyst):
    url, seen = "/api/v1/messages/?limit=3", []
    while url:
        page = analyst.get(url).json()
        url, seen = page["next"], seen + [row["id"] for row in page["results"]]
    assert len(seen) == 4
    assert seen == sorted(set(seen), reverse=True)


def test_a_message_carries_its_analysis_as_stored(analyst):
    (message,) = analyst.get("/api/v1/messages/?conversation=risky").json()["results"]
    metadata = message["metadata_json"]
    assert metadata["analysisVersion"] == "conversation-safety-v1"
    assert (metadata["safety"]["boundaryAction"], metadata["analysis"]["source"]) == ("redirect", "model")


@pytest.mark.parametrize("resource", ["conversations", "messages", "audits"])
def test_a_list_is_one_query_after_the_key(analyst, resource, django_assert_num_queries):
    analyst.get("/api/v1/alerts/")
    with django_assert_num_queries(2):
        analyst.get(f"/api/v1/{resource}/")
