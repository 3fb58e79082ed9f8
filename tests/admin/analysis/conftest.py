import pytest

from tests.support.factories import make_agent, make_user
from tests.support.pages import signed_in


@pytest.fixture
def analyst(shop):
    return signed_in(make_user("analyst", shop))


@pytest.fixture
def reviewer(shop):
    return signed_in(make_user("reviewer", shop))


@pytest.fixture
def shop(db):
    return make_agent("shop", mode="autopilot")
