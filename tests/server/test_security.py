"""Login throttling, rate limits and the content security policy."""

import pytest
from django.core.cache import cache

from replyqa.agents.models import ApiKey
from replyqa.api import throttling
from replyqa.pipeline.models import Turn
from tests.support.factories import GOOD, PASSWORD, QUESTION, api_client, make_agent, make_user

pytestmark = pytest.mark.django_db


def log_in(client, name, password, address="192.0.2.1"):
    return client.post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR=address)


def test_failed_logins_lock_out_that_name_at_that_address(client):
    make_user("reviewer")
    make_user("analyst")
    assert [log_in(client, "reviewer", "wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]

    locked = log_in(client, "reviewer", PASSWORD)

    assert (locked.status_code, locked["Retry-After"]) == (429, "900")
    assert "<p>Try again in 15 minutes." in locked.text
    assert log_in(client, "analyst", PASSWORD).status_code == 302
    client.logout()
    assert log_in(client, "reviewer", PASSWORD, "192.0.2.2").status_code == 302


@pytest.mark.parametrize("path", ["/api/v1/turns/", "/v1/chat/completions"])
def test_a_key_past_its_rate_is_told_when_to_retry(monkeypatch, path):
    monkeypatch.setattr(throttling, "WINDOW_SECONDS", 10**10)  # So that no window ends during the test.
    agent = make_agent()
    limited = api_client(agent)
    ApiKey.objects.update(requests_per_minute=2)
    assert [limited.get("/api/v1/outbox/").status_code for _ in range(2)] == [200, 200]

    refused = limited.post(path, {"conversation": "c", "message": QUESTION, "draft": GOOD})

    assert (refused.status_code, refused.json()["error"]["code"]) == (429, "throttled")
    assert int(refused["Retry-After"]) > 0
    assert not Turn.objects.exists()
    assert api_client(agent).get("/api/v1/outbox/").status_code == 200


def test_a_failing_cache_refuses_no_message(monkeypatch):
    def fail(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(cache, "add", fail)
    request = {"conversation": "c", "message": QUESTION, "draft": GOOD}
    assert api_client(make_agent()).post("/api/v1/turns/", request).status_code == 200


@pytest.mark.parametrize("path", ["/admin/login/", "/api/docs/"])
def test_pages_allow_no_inline_or_outside_script(client, path):
    policy = dict(part.split(" ", 1) for part in client.get(path)["Content-Security-Policy"].split("; "))
    assert set(policy["script-src"].split()) == {"'self'", "'unsafe-eval'"}
    assert (policy["default-src"], policy["frame-ancestors"]) == ("'self'", "'none'")
