"""The module that docs/delivery.md prints is a whole channel."""

import json
import re
from pathlib import Path

import pytest
from django.urls import reverse

from replyqa.core.jobs import jobs_run_due
from replyqa.delivery.senders import SENDERS
from tests.support.factories import GOOD, QUESTION
from tests.support.pages import save, soup_of

PAGE = Path(__file__).parents[2] / "docs" / "delivery.md"


@pytest.fixture
def _example():
    exec(re.search(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1], {"__name__": "sms"})
    yield
    del SENDERS["sms"]


@pytest.mark.usefixtures("_example")
def test_it_gets_a_page_a_callback_and_replies(administrator, receiver, client):
    fields = {"url": receiver.url, "key": "the-key", "allow_list": "+15550100"}
    page = save(administrator, reverse("channel_add", args=["sms"]), fields, selector="form[autocomplete=off]")
    callback = soup_of(page).select_one("#callback-url").text.removeprefix("https://qa.example.com")
    body = json.dumps({"id": "1", "from": "+15550100", "text": QUESTION})
    for key, status in [("wrong", 403), ("the-key", 200), ("the-key", 200)]:
        assert client.post(callback, body, "application/json", headers={"X-Key": key}).status_code == status
    jobs_run_due()
    assert [call.body for call in receiver.requests] == [{"to": "+15550100", "text": GOOD}]
