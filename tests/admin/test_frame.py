"""Banners, empty lists, language and time zone."""

from datetime import UTC, datetime, timedelta

import pytest
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from replyqa.agents.models import ApiKey, Provider
from tests.support.factories import api_client, make_agent, make_key, make_user
from tests.support.pages import save, signed_in, soup_of, text_of

CONTACTS = "/admin/conversations/contact/"
UNJUDGED, UNCOLLECTED = "Safety analysis is off for Shop:", "Nothing collects held replies for Shop,"


def banners(client):
    return " ".join(banner.text for banner in soup_of(client.get(CONTACTS)).select("[data-banner]"))


@pytest.mark.parametrize("remedy", ["provider", "voter", "default"])
def test_a_banner_says_that_safety_analysis_is_off(administrator, shop, bank, remedy, request):
    assert UNJUDGED in banners(administrator)
    provider = Provider.objects.create(name="Main")
    if remedy == "default":
        request.getfixturevalue("model")
    else:
        (provider.voting_agents if remedy == "voter" else provider.agents).add(shop)
    assert banners(administrator) == ""


def test_a_banner_stays_until_a_bot_reads_the_outbox(administrator, shop):
    assert UNCOLLECTED not in banners(administrator)
    bot = api_client(shop)
    assert UNCOLLECTED in banners(administrator)
    bot.get("/api/v1/outbox/")
    assert UNCOLLECTED not in banners(administrator)
    ApiKey.objects.update(collected_at=timezone.now() - timedelta(hours=25))
    assert UNCOLLECTED in banners(administrator)


@pytest.mark.parametrize("settings", [{"on_hold": "fallback"}, {"mode": "shadow"}])
def test_an_agent_that_never_queues_needs_no_collector(administrator, settings):
    make_key(make_agent("shop", **settings))
    assert UNCOLLECTED not in banners(administrator)


def test_a_user_without_agents_is_told_why_lists_are_empty(db):
    assert "No agent is assigned to you" in banners(signed_in(make_user("reviewer")))


def test_every_list_that_can_be_empty_says_what_to_do():
    silent = {model._meta.label_lower for model, pages in admin.site._registry.items() if not pages.empty_text}
    assert silent == {"agents.user"}


def test_an_empty_list_gives_advice_and_an_empty_search_does_not(administrator):
    assert "Give your bot an API key" in text_of(administrator.get(CONTACTS))
    assert "Nothing matches" in text_of(administrator.get(CONTACTS, {"q": "nobody"}))


def test_an_add_form_says_so_and_offers_only_what_it_does(administrator):
    adding = soup_of(administrator.get(reverse("admin:agents_apikey_add")))
    listing = soup_of(administrator.get(reverse("admin:agents_apikey_changelist")))
    assert [list(page.h1.stripped_strings)[-1] for page in (adding, listing)] == ["Add", "API keys"]
    assert [bool(page.select(".addlink")) for page in (adding, listing)] == [False, True]
    assert [button["name"] for button in adding.select("button[type=submit][name^=_]")] == ["_save"]


def test_the_language_follows_the_user_to_another_browser(administrator):
    administrator.post(reverse("set_language"), {"language": "zh-hans"})
    elsewhere = signed_in(administrator.user).get(CONTACTS, headers={"Accept-Language": "en"})
    assert soup_of(elsewhere).html["lang"] == "zh-hans"
    assert (
        soup_of(save(administrator, reverse("preferences"), selector="#content form", language="")).html["lang"] == "en"
    )


def test_the_login_page_has_the_switch(db):
    client = Client()
    answer = client.post(reverse("set_language"), {"language": "zh-hans", "next": reverse("admin:login")}, follow=True)
    assert soup_of(answer).select_one("[name=language][aria-current]").text == "简体中文"


@pytest.mark.parametrize(
    ("chosen", "browsers", "shown"),
    [
        ("", "", "1:05 a.m."),
        ("", "Asia%2FTokyo", "10:05 a.m."),
        ("Asia/Shanghai", "Asia%2FTokyo", "9:05 a.m."),
        ("", "../x", "1:05 a.m."),
    ],
)
def test_times_are_in_the_users_zone(administrator, shop, chosen, browsers, shown):
    shop.contacts.create(external_id="u-1", created_at=datetime(2026, 3, 1, 1, 5, tzinfo=UTC))
    save(administrator, reverse("preferences"), selector="#content form", time_zone=chosen)
    administrator.cookies["time_zone"] = browsers
    assert f"2026, {shown}" in text_of(administrator.get(CONTACTS))


@pytest.mark.parametrize(
    "table",
    [
        "agents/agent",
        "agents/apikey",
        "agents/provider",
        "agents/user",
        "audit/event",
        "conversations/contact",
        "safety/guardrail",
    ],
)
def test_a_lists_queries_do_not_grow_with_its_rows(administrator, table):
    def grow(name):
        Provider.objects.create(name=name)
        agent = make_agent(name, provider=name, guardrails=[name])
        administrator.user.agents.add(agent)
        make_key(agent), make_user("reviewer", agent, name=name), agent.contacts.create(external_id=name)
        with CaptureQueriesContext(connection) as queries:
            assert administrator.get(f"/admin/{table}/").status_code == 200
        return len(queries)

    assert grow("one") == grow("two") == grow("three")
