import pytest
from django.test import Client

from replyqa.channels.wecom import client as wecom_client
from tests.channels.steps import KNOWLEDGE
from tests.support.chatwoot_server import ChatwootServer
from tests.support.factories import drafted, make_agent, make_user
from tests.support.mail_server import MailServer
from tests.support.pages import signed_in
from tests.support.stand_in import StandIn
from tests.support.wecom_server import WeComServer


@pytest.fixture(autouse=True)
def _addresses(settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    settings.REPLYQA_PUBLIC_URL = "https://qa.example.com"


def _in_process(method, url, content=b"", headers=None):
    headers = dict(headers or {})
    content_type = headers.pop("Content-Type", "text/plain")
    return Client(enforce_csrf_checks=True).generic(method, url, content, content_type, headers=headers)


@pytest.fixture
def wecom(settings):
    with WeComServer() as server:
        settings.REPLYQA_WECOM_API_URL, server.call_back = server.api_url, _in_process
        yield server
    wecom_client._grant.cache_clear()  # A later server can get the same port.


@pytest.fixture
def chatwoot():
    with ChatwootServer() as server:
        server.call_back = _in_process
        yield server


@pytest.fixture
def receiver():
    with StandIn() as server:
        yield server


@pytest.fixture
def mail_server(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.REPLYQA_EMAIL_ENABLED = "127.0.0.1", server.port, True
        yield server


@pytest.fixture
def agent(db, model):
    """It answers QUESTION with GOOD, by itself."""
    model.answer("ReplyDraft", drafted())
    return make_agent(mode="autopilot", profile="facts", knowledge=[KNOWLEDGE])


@pytest.fixture
def reviewer(agent):
    return signed_in(make_user("reviewer", agent))


@pytest.fixture
def administrator(agent):
    return signed_in(make_user("administrator", agent))
