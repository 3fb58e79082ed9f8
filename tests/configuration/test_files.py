from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from audit.events import SYSTEM
from audit.models import Event
from replyqa.agents.keys import key_authenticate
from replyqa.agents.models import Agent, ApiKey, Provider
from replyqa.agents.selectors import agent_endpoint
from replyqa.configuration.documents import agent_document
from replyqa.configuration.presets import PRESETS
from replyqa.configuration.services import agent_version_restore
from tests.support.factories import GOOD, make_agent, submit

pytestmark = pytest.mark.django_db

SHOP = """
[[provider]]
name = "main"
base_url = "http://127.0.0.1:9/v1"
model = "some-model"
api_key_env = "TEST_PROVIDER_KEY"
temperature = ""
backup = "spare"

[[provider]]
name = "spare"
base_url = "http://127.0.0.1:9/v1"
model = "other-model"

[[agent]]
slug = "shop"
name = "家具店"
instructions = '''Be brief.
Be warm.'''
mode = "auto"
provider = "main"
guardrails = ["Give no medical advice."]
knowledge = ["Orders over $50 ship free."]
check_modes = { question_count = "soft" }

[[agent.stages]]
name = "choosing"
next_steps = ["order online"]
"""


def run(*arguments):
    output = StringIO()
    call_command(*map(str, arguments), stdout=output)
    return output.getvalue()


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_PROVIDER_KEY", "sk-very-secret")

    def load(content):
        path = tmp_path / "agents.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run("agents", "load", path)

    return load


def test_a_dump_has_no_secret_and_loads_as_no_change(load):
    assert load(SHOP) == "shop: version 1\n"
    dump = run("agents", "dump")

    assert "sk-very-secret" not in dump + str(list(Provider.objects.values()))
    assert "shop: version 1" in load(dump)
    endpoint = agent_endpoint(Agent.objects.get(slug="shop"))
    assert (endpoint.api_key, endpoint.temperature, endpoint.backup.name) == ("sk-very-secret", None, "spare")


def test_a_file_saved_on_windows_is_the_same_file(load):
    load(SHOP)
    assert load(SHOP.replace("\n", "\r\n").encode("utf-8-sig")) == "shop: version 1\n"


def test_what_a_file_leaves_out_is_kept(load):
    load(SHOP)
    before = agent_document(Agent.objects.get(slug="shop"))
    load('[[agent]]\nslug = "shop"\nmode = "review"')
    assert agent_document(Agent.objects.get(slug="shop")) == before | {"mode": "review"}
    assert Event.objects.filter(action="agent.changed").get().details == {"version": 2, "fields": ["mode"]}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (SHOP.replace("guardrails", "guardrail"), "agent 'shop', guardrail: .*Did you mean guardrails"),
        (SHOP.replace('"auto"', '"automatic"'), "agent 'shop', mode"),
        (SHOP.replace('slug = "shop"', ""), "agent 1, slug: .*required"),
        (SHOP.replace('provider = "main"', 'provider = "mian"'), "agent 'shop', provider"),
        (SHOP.replace('["Give no medical advice."]', '"Give none."'), "guardrails: Expected a list"),
        (SHOP.replace("question_count", "questions"), "check_modes: 'questions' is not one of"),
        (SHOP.replace("TEST_PROVIDER_KEY", "sk-pasted"), "api_key_env: No environment variable"),
        (SHOP.replace("[[agent]]", "[agent]"), "double brackets"),
        (SHOP + '[[agent]]\nslug = "shop"', "twice"),
        (SHOP + '[[agent]]\nslug = "x"\npreset = "bank"', "presets are"),
        (SHOP.replace('"shop"', "“shop”"), "line 16"),
        (SHOP.encode("gb18030"), "UTF-8"),
        ("", r"no \[\[agent\]\]"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_a_faulty_file_is_explained_and_changes_nothing(load, content, complaint):
    with pytest.raises(CommandError, match=complaint) as raised:
        load(content)
    assert raised.value.returncode == 2
    assert not Provider.objects.exists()
    assert not Agent.objects.filter(slug="shop").exists()


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_a_starting_point(name):
    agent = make_agent(preset=name, name="Mine")
    assert agent.name == "Mine"
    assert agent_document(agent)["guardrails"]


def test_a_turn_names_its_version_and_a_version_can_be_restored():
    first = agent_document(make_agent(preset="shop", knowledge=["Old rule."]))
    agent = make_agent(mode="review", knowledge=["New rule."], stages=[], guardrails=[])
    assert submit(agent, draft=GOOD).agent_version == 2

    restored = agent_version_restore(version=agent.versions.get(number=1), actor=SYSTEM)

    assert (agent_document(restored), restored.version) == (first, 3)


def test_a_key_is_printed_alone_and_stored_hashed():
    secret = run("apikey", "my bot", "--agent", "default", "--role", "reviewer").removesuffix("\n")
    assert key_authenticate(secret).role == "reviewer"
    assert secret not in str(list(ApiKey.objects.values()))
    with pytest.raises(CommandError, match="The agents are: default"):
        run("apikey", "x", "--agent", "nobody")
