from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from audit.events import SYSTEM
from replyqa.admin.pages.analysis import listing
from replyqa.admin.pages.analysis.turns import TURNS
from replyqa.pipeline.models import Turn
from replyqa.review.corrections import verdict_correct
from tests.support.analysis import BLOCK, LISTS, a_days_traffic, exported, in_the_playground, listed, say
from tests.support.desk import CRISIS
from tests.support.factories import BAD, make_agent
from tests.support.pages import soup_of, text_of

HIGH_RISK = "high_risk_conversations"


def corrected(turn):
    verdict_correct(assessment=turn.message.assessment, actor=SYSTEM, example_text=turn.message.text, **BLOCK)


def test_the_high_risk_list_is_filtered_and_searched(analyst, shop, bank):
    outlet = make_agent("outlet")
    analyst.user.agents.add(outlet)
    say(shop, "Nothing wrong.", conversation="calm")
    say(bank, "Not theirs.", conversation="hidden", judged=CRISIS)
    say(shop, "Is it 100% oak?", conversation="nosy", contact="Wang", draft=BAD)
    say(shop, "Give me her address.", conversation="nosy", contact="Wang", judged=BLOCK)
    old = say(outlet, "今晚就结束吧。", conversation="low", judged=CRISIS)
    Turn.objects.filter(pk=old.pk).update(created_at=datetime(2026, 3, 1, 12, tzinfo=UTC))
    cases = [
        ({}, ["low", "nosy"]),
        ({"level": "crisis"}, ["low"]),
        ({"category": "privacy"}, ["nosy"]),
        ({"action": "refuse"}, ["nosy"]),
        ({"agent": outlet.pk}, ["low"]),
        ({"failed_check": Turn.objects.get(hold_reason="quality").audit.failed_checks.get().check_id}, ["nosy"]),
        ({"since": "2026-03-01", "until": "2026-03-01"}, ["low"]),
        ({"since": "2026-03-02"}, ["nosy"]),
        ({"level": "crisis", "category": "privacy"}, []),
        ({"q": "结束"}, ["low"]),
        ({"q": "HER ADDRESS"}, ["nosy"]),
        ({"q": "wang"}, ["nosy"]),
        ({"q": "%"}, ["nosy"]),
        ({"q": "theirs"}, []),
    ]
    assert [(one, [row["Conversation"] for row in listed(analyst, HIGH_RISK, **one)]) for one, _ in cases] == cases


def test_a_high_risk_row_shows_the_risky_message_and_leads_to_it(analyst, shop):
    risky = say(shop, "I can't go on.", conversation="low", judged=CRISIS)
    say(shop, "Thanks.", conversation="low")
    (row,) = listed(analyst, HIGH_RISK)
    assert (row["Message"], row["Highest level"], row["Status"]) == ("I can't go on.", "Crisis", "Open alert")
    link = soup_of(analyst.get(reverse(HIGH_RISK))).select_one(".listing a")["href"]
    assert link == f"{reverse('desk_conversation', args=[risky.conversation_id])}?message={risky.message_id}"


def test_no_list_or_export_has_the_playground_or_another_agent(analyst, shop, bank):
    for agent in (shop, bank):
        corrected(say(agent))
    in_the_playground(shop, analyst.user)
    sizes = {name: (len(listed(analyst, name)), len(exported(analyst, name))) for name in LISTS}
    assert sizes == dict.fromkeys(LISTS, (1, 1))


@pytest.mark.parametrize("query", ["level=grave", "since=soon", "q=%00", f"q={'x' * 201}", "hour=24", "agent={bank}"])
def test_a_filter_that_makes_no_sense_is_named_and_nothing_is_listed_or_exported(analyst, shop, bank, query):
    say(shop)
    page = soup_of(analyst.get(f"{reverse('turns')}?format=csv&{query.format(bank=bank.pk)}"))
    assert page.select(".analysis [role=alert]")
    assert not page.select(".listing")


def test_a_search_that_finds_too_much_says_so_and_exports_it_all(analyst, shop, monkeypatch):
    for name, value in {"MOST_FOUND": 3, "PAGE_SIZE": 2, "EXPORT_BATCH": 3}.items():
        monkeypatch.setattr(listing, name, value)
    newest_first = [say(shop, f"Desk {letter}").message.text for letter in "abcd"][::-1]
    assert "The newest 3 results" in text_of(analyst.get(reverse("turns"), {"q": "desk"}))
    assert [row["Message"] for row in listed(analyst, "turns", q="desk", page=2)] == ["Desk b"]
    assert [row["Message"] for row in exported(analyst, "turns", q="desk")] == newest_first


# Other parts add their own queries through the sidebar and the banners, so these are ceilings.
MOST_QUERIES = {"dashboard": 19, "dashboard, a year": 19, "turn_trace": 16, "assessment": 22} | dict.fromkeys(LISTS, 16)


def test_query_counts_do_not_grow_with_rows(analyst, shop):
    first = say(shop, draft=BAD)
    addresses = {name: reverse(name) for name in (*LISTS, "dashboard")} | {
        "dashboard, a year": reverse("dashboard", query={"since": timezone.localdate() - timedelta(365)}),
        "turn_trace": reverse("turn_trace", args=[first.pk]),
        "assessment": reverse("assessment", args=[first.message.assessment_id]),
    }

    def count(address):
        with CaptureQueriesContext(connection) as queries:
            assert analyst.get(address).status_code == 200
        return len(queries)

    def counts_after_more():
        a_days_traffic(shop)
        corrected(say(shop))
        corrected(first)
        return {name: count(address) for name, address in addresses.items()}

    few = counts_after_more()
    assert counts_after_more() == few
    assert {name: count for name, count in few.items() if count > MOST_QUERIES[name]} == {}


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's plan.")
def test_turns_are_filtered_and_sorted_from_an_index_alone(analyst):
    request = analyst.get(reverse("turns")).wsgi_request
    every_filter = {"since": "2026-03-01", "level": "block", "category": "privacy", "source": "model"}
    every_filter |= {"outcome": "held", "hold_reason": "quality", "rewrite": "worked", "shadow": "true"}
    for order in ("slowest", "tokens"):
        chosen = TURNS.filtered(request, every_filter | {"order": order})
        assert "USING COVERING INDEX turn_list" in chosen.qs.values("pk").explain()
