import pytest

from audit.events import SYSTEM
from replyqa.agents.models import Agent, Provider
from replyqa.configuration.files import settings_load
from replyqa.configuration.services import HEIRS_JOB, agent_version_restore
from replyqa.core.errors import InvalidInput
from replyqa.core.jobs import jobs_run_due
from tests.support.factories import api_client, drafted, make_agent

pytestmark = pytest.mark.django_db
MIA = "/api/v1/agents/mia/"


@pytest.fixture
def parent(model):
    Provider.objects.create(name="main", base_url=model.base_url, model="operators")
    settings = {"provider": "main", "voters": ["main"], "region": "CN", "language": "zh-hans"}
    return make_agent("app", preset="companion", guardrails=["No medical advice."], **settings)


@pytest.fixture
def app(parent):
    return api_client(parent, "app")


def problem(response):
    return response.status_code, response.json()["error"]["code"], response.json()["error"]["field"]


def test_an_app_makes_a_companion_and_talks_to_it(model, app):
    made = app.put(MIA, {"name": "米娅", "instructions": "You love hiking.", "guardrails": ["No spoilers."]})
    assert (made.status_code, made.json()["language"], made.json()["mode"]) == (201, "zh-hans", "autopilot")
    model.answer("ReplyDraft", drafted("今天去爬山了吗？"))
    turn = app.post("/api/v1/turns/", {"agent": "mia", "conversation": "c-1", "message": "你好"}).json()
    assert (turn["outcome"], turn["reply"]) == ("sent", "今天去爬山了吗？")
    assert {request.body["model"] for request in model.requests} == {"operators"}
    assert model.prompts("ReplyDraft")[0].startswith("You love hiking.")


def test_what_was_read_can_be_sent_back_and_what_is_left_out_stays(app):
    app.put(MIA, {"name": "Mia", "instructions": "Be kind."})
    read = app.get(MIA).json()
    assert app.put(MIA, read).json() == read
    changed = app.put(MIA, {"name": "Mimi"})
    assert (changed.status_code, changed.json()) == (200, read | {"name": "Mimi", "version": 2})
    assert "main" not in str(read)


def test_the_parents_guardrails_always_apply_and_come_first(model, app):
    app.put(MIA, {"guardrails": [f"{number} " + "padding " * 30 for number in range(100)]})
    make_agent("app", guardrails=["No medical advice.", "No talk of money."])
    model.answer("ReplyDraft", drafted("Hello there."))
    app.post("/api/v1/turns/", {"agent": "mia", "conversation": "c-1", "message": "Hi"})
    for prompt in (model.prompts("SafetyVerdict")[0], model.prompts("ReplyDraft")[0]):
        assert prompt.index("No medical advice.") < prompt.index("No talk of money.") < prompt.index("0 padding")


def test_a_change_to_the_parent_reaches_its_agents_at_once(app):
    app.put(MIA, {"name": "Mia"})
    assert [voter.name for voter in Agent.objects.get(slug="mia").voters.all()] == ["main"]
    make_agent("app", name="Renamed", region="US", mode="review", provider=None, voters=[])
    mia = Agent.objects.get(slug="mia")
    assert (mia.name, mia.region, mia.mode, mia.provider, mia.voters.count()) == ("Mia", "US", "review", None, 0)
    jobs_run_due(HEIRS_JOB)
    assert mia.versions.get(number=2).document["region"] == "US"
    agent_version_restore(version=mia.versions.get(number=1), actor=SYSTEM)
    assert app.get(MIA).json()["mode"] == "review"


@pytest.mark.parametrize(
    "setting",
    [
        {"provider": "main"},
        {"provider": "no such provider"},
        {"voters": []},
        {"tools": []},
        {"preset": "shop"},
        {"mode": "shadow"},
        {"region": ""},
        {"provider_fallback": True},
        {"watch_phrases": []},
        {"fixed_replies": {}},
        {"check_modes": {"internal_leakage": "off"}},
    ],
    ids=str,
)
def test_an_app_cannot_touch_the_operators_settings(app, setting):
    assert problem(app.put(MIA, setting)) == (400, "operator_setting", *setting)
    assert app.get(MIA).status_code == 404


@pytest.mark.parametrize(
    ("address", "body", "field"),
    [
        (MIA, {"parent": 1}, "parent"),
        (MIA, {"slug": "app"}, "slug"),
        (MIA, {"time_zone": "Mars"}, "time_zone"),
        (MIA, {"guardrails": "none"}, "guardrails"),
        ("/api/v1/agents/米娅/", {"name": "Mia"}, "slug"),
        (f"/api/v1/agents/{'m' * 65}/", {"name": "Mia"}, "slug"),
    ],
)
def test_bad_input_names_its_field(app, address, body, field):
    assert problem(app.put(address, body))[::2] == (400, field)
    assert Agent.objects.count() == 1


@pytest.mark.parametrize("slug", ["app", "other", "theirs"])
def test_anothers_slug_is_a_conflict_and_nothing_more(app, slug):
    api_client(make_agent("other"), "app").put("/api/v1/agents/theirs/", {"name": "Theirs"})
    before = list(Agent.objects.order_by("pk").values())
    assert problem(app.put(f"/api/v1/agents/{slug}/", {"name": "Mine"})) == (409, "slug_taken", "slug")
    assert app.get(f"/api/v1/agents/{slug}/").json() == app.get("/api/v1/agents/nobody/").json()
    assert list(Agent.objects.order_by("pk").values()) == before


def test_a_turn_cannot_name_anothers_agent(app):
    api_client(make_agent("other"), "app").put(MIA, {"name": "Theirs"})
    turn = app.post("/api/v1/turns/", {"agent": "mia", "conversation": "c-1", "message": "Hi"})
    assert problem(turn) == (400, "unknown_agent", "agent")


@pytest.mark.parametrize("role", ["bot", "reviewer", "analyst"])
def test_only_an_apps_key_may(parent, role):
    client = api_client(parent, role)
    assert client.put(MIA, {"name": "Mia"}).status_code == 403
    assert client.delete("/api/v1/contacts/u-7/provider/").status_code == 403


def test_an_apps_agent_has_no_agents_of_its_own(app):
    app.put(MIA, {"name": "Mia"})
    nested = api_client(Agent.objects.get(slug="mia"), "app").put("/api/v1/agents/leo/", {"name": "Leo"})
    assert problem(nested) == (422, "nested_app", None)


def test_an_operators_file_does_not_land_on_an_apps_agent(app):
    app.put(MIA, {"name": "Mia"})
    with pytest.raises(InvalidInput, match="An app made"):
        settings_load(text='[[agent]]\nslug = "mia"\nknowledge = ["Staff get 40% off."]', actor=SYSTEM)
