import pytest

from tests.support.factories import make_agent, make_user


@pytest.fixture
def agent(db):
    return make_agent()


@pytest.fixture
def ada(agent, client):
    """A reviewer, signed in on `client`."""
    user = make_user("reviewer", agent, name="ada")
    client.force_login(user)
    return user


@pytest.fixture
def bo(agent):
    return make_user("reviewer", agent, name="bo")
