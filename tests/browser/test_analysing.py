"""An analyst's path, in a real browser."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from safety.models import Precedent
from tests.support.analysis import BLOCK, LISTS, a_days_traffic, say
from tests.support.desk import MARKUP, url
from tests.support.factories import BAD, make_agent, make_user

CRISIS_MESSAGE = "药已经准备好了，今晚就结束吧。"


@pytest.fixture
def agent(served):
    return make_agent(mode="autopilot")


def test_from_a_spike_to_its_conversation_in_two_clicks_and_on_to_an_export(agent, open_page):
    a_days_traffic(agent)
    page = open_page(make_user("analyst", agent))
    assert "script-src" in page.reload().headers["content-security-policy"]

    page.locator("section", has_text="Risk levels").locator("rect.is-crisis").click()
    expect(page.locator(".analysis").get_by_role("status")).to_have_text("1 result")
    page.get_by_role("link", name=CRISIS_MESSAGE).click()
    expect(page.locator(".desk-transcript .is-focus")).to_contain_text(CRISIS_MESSAGE)

    page.go_back()
    page.locator("[data-heading='Time and trace'] a").click()
    expect(page.locator(".steps")).to_contain_text("Self-harm")

    page.locator("#nav-sidebar").get_by_role("link", name="High risk").click()
    expect(page.locator(".analysis").get_by_role("status")).to_have_text("2 results")
    page.locator(".filters [name=level]").select_option("crisis")
    page.locator(".filters [name=q]").fill("今晚")
    page.keyboard.press("Enter")
    expect(page.locator(".analysis").get_by_role("status")).to_have_text("1 result")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    _headings, row = download.value.path().read_text("utf-8-sig").splitlines()
    assert row.startswith(f"{CRISIS_MESSAGE},Crisis,")


def test_a_reviewer_corrects_a_verdict_and_markup_stays_text_on_a_phone(agent, open_page):
    say(agent, MARKUP, conversation=MARKUP, contact=MARKUP, judged=BLOCK | {"reason": MARKUP})
    turn = say(agent, MARKUP, draft=BAD + MARKUP)
    phone = {"viewport": {"width": 360, "height": 640}, "color_scheme": "dark"}
    page = open_page(make_user("reviewer", agent), url("draft", turn.draft), **phone)

    page.get_by_role("link", name="Correct it").click()
    example = page.locator("[name=example_text]")
    expect(example).to_be_hidden()
    page.locator("[name=safety_level]").select_option("caution")
    page.get_by_label("Show the analysis an example").check()
    expect(example).to_have_value(MARKUP)
    page.get_by_role("button", name="Save the correction").click()
    expect(page.locator("#corrections")).to_contain_text(MARKUP)
    assert Precedent.objects.get().safety_level == "caution"

    for address in (page.url, reverse("turn_trace", args=[turn.pk]), *map(reverse, LISTS), reverse("dashboard")):
        page.goto(address)
        assert page.locator("#markup").count() == 0, address
        assert page.locator(".analysis").evaluate("area => area.scrollWidth <= area.clientWidth"), address
