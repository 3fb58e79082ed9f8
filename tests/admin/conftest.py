import pytest
from django.test import Client

from replyqa.agents.models import User
from tests.support.factories import make_agent, make_user
from tests.support.pages import signed_in


@pytest.fixture
def shop(db):
    return make_agent("shop", name="Shop")


@pytest.fixture
def bank(db):
    """An agent that `administrator` does not have."""
    return make_agent("bank", name="Bank")


@pytest.fixture
def administrator(shop) -> Client:
    return signed_in(make_user("administrator", shop))


@pytest.fixture
def superuser(db) -> Client:
    return signed_in(User.objects.create_superuser("root"))
