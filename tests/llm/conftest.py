import pytest

from replyqa import llm
from replyqa.llm import health


@pytest.fixture(params=llm.WIRE_APIS)
def wire_api(request):
    return request.param


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock by which pauses and remembered methods expire."""
    now = [1000.0]
    monkeypatch.setattr(health, "monotonic", lambda: now[0])

    def advance(seconds):
        now[0] += seconds

    return advance
