import pytest

from tests.memory.talking import Talk
from tests.support.factories import make_agent


@pytest.fixture
def agent(db):
    return make_agent(mode="autopilot", profile="companion")


@pytest.fixture
def talk(agent, model):
    return Talk(agent, model)
