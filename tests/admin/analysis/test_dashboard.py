from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
from django.urls import reverse
from django.utils import timezone

from replyqa.admin.pages.analysis.period import MOST_COLUMNS, Period
from replyqa.agents.models import User
from replyqa.conversations.models import Conversation
from replyqa.pipeline.models import Turn
from replyqa.privacy.erasure import conversation_erase, messages_erase
from tests.support.analysis import CAUTION, a_days_traffic, cards, in_the_playground, listed, say
from tests.support.desk import CRISIS
from tests.support.factories import BAD, GOOD, drafted, make_agent, make_user, submit
from tests.support.model_server import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.pages import signed_in, soup_of, text_of

A_DAY = {
    "Turns": "7 One for each customer message",
    "Sent without a person": "40% Sent 2 · Held 3",
    "High-risk conversations": "2 Crisis messages 1",
    "Unjudged turns": "1 No model set 1",
    "Rewrites that worked": "– Passed 0 · Failed 0",
    "Mean time to decision": "10 min Drafts decided 2",
    "Mean model latency": "– Model calls 0",
    "Tokens": "0 0 tokens in, 0 out",
    "Risk levels": "Block 1 Crisis 1",
    "Risk categories": "Self-harm 1 Privacy 1",
    "Outcomes": "Sent 2 Held 3 Refused 1 Crisis 1",
    "Holds by reason": "Did not pass the gate 2 Needs a person 1",
    "Failures by check": "Facts match the evidence 2",
    "Overrides by check": "Facts match the evidence 1",
    "Time to decision": (
        "Under a minute 1 1 to 5 minutes 0 5 to 15 minutes 0 15 to 60 minutes 1 1 to 4 hours 0 Over 4 hours 0"
    ),
}


def on(turn, moment):
    Turn.objects.filter(pk=turn.pk).update(created_at=moment)


def test_it_counts_the_users_agents_and_leaves_the_playground_out(analyst, shop, bank):
    a_days_traffic(shop)
    a_days_traffic(bank)
    in_the_playground(shop, analyst.user)
    assert cards(analyst) == A_DAY


def test_an_agent_can_be_chosen(superuser, shop, bank):
    a_days_traffic(shop)
    say(bank)
    assert cards(superuser, agent=shop.pk) == A_DAY
    assert cards(superuser)["Turns"].startswith("8 ")


@pytest.mark.parametrize("days", [1, 7, 400])
def test_every_figure_links_to_exactly_its_rows(shop, bank, days):
    shadowed = make_agent("shadowed", mode="shadow")
    analyst = signed_in(make_user("analyst", shop, shadowed))
    a_days_traffic(shop)
    a_days_traffic(bank)
    in_the_playground(shop, analyst.user)
    say(shadowed, draft=BAD)
    say(shadowed, judged=CRISIS)
    for ago in (3, 20, 500):
        on(say(shop, judged=CAUTION), timezone.now() - timedelta(ago))

    page = analyst.get(reverse("dashboard"), {"since": timezone.localdate() - timedelta(days - 1)})
    figures = {(link["href"], int(link["data-amount"])) for link in soup_of(page).select("[data-amount]")}
    assert len(figures) > 25
    assert {(url, analyst.get(url).context["page"].paginator.count) for url, _ in figures} == figures


def test_rewrites_and_the_models_work_are_counted(analyst, shop, model):
    model.answer("ReplyDraft", drafted(BAD), drafted(GOOD), drafted(BAD))
    mended, unmended = (
        submit(shop, "How much is the oak desk?"),
        submit(shop, "The oak desk's price?", conversation="2"),
    )
    assert (mended.outcome, unmended.outcome) == ("sent", "held")

    shown = cards(analyst)
    assert shown["Rewrites that worked"] == "50% Passed 1 · Failed 1"
    assert shown["Failures by check"] == "Facts match the evidence 2"
    assert shown["Mean model latency"].endswith("s Model calls 6")
    assert shown["Tokens"].endswith(f" {6 * INPUT_TOKENS} tokens in, {6 * OUTPUT_TOKENS} out")
    assert [row["Message"] for row in listed(analyst, "turns", rewrite="worked")] == [mended.message.text]
    assert [row["Message"] for row in listed(analyst, "turns", rewrite="failed")] == [unmended.message.text]


def test_shadow_turns_count_as_what_would_have_happened(db):
    agent = make_agent(mode="shadow")
    analyst = signed_in(make_user("analyst", agent))
    say(agent)
    say(agent, draft=BAD)
    shown = cards(analyst)
    assert (shown["Turns"], shown["Outcomes"]) == ("2 In shadow mode 2", "Sent 1 Held 1")
    assert [row["Outcome"] for row in listed(analyst, "turns")] == ["Held (shadow)", "Sent (shadow)"]


ZONES = {"UTC": ("2026-03-01", 18), "Asia/Shanghai": ("2026-03-02", 2), "Asia/Kathmandu": ("2026-03-02", 0)}


@pytest.mark.parametrize("zone", ZONES)
def test_days_and_hours_are_the_users(analyst, shop, zone):
    User.objects.update(time_zone=zone)
    on(say(shop), datetime(2026, 3, 1, 18, 20, tzinfo=UTC))
    day, hour = ZONES[zone]
    for days, query in ((("2026-02-27", "2026-03-04"), ""), ((day, day), f"&hour={hour}")):
        page = analyst.get(reverse("dashboard"), {"since": days[0], "until": days[1]})
        (block,) = soup_of(page).select(".plot a")
        assert block["href"] == f"{reverse('turns')}?since={day}&until={day}{query}&outcome=sent"
        assert analyst.get(block["href"]).context["page"].paginator.count == 1


@pytest.mark.parametrize("days", [1, 2, 62, 63, 365, 300_000])
def test_columns_cover_the_period_without_gaps_even_when_the_clocks_change(days):
    period = Period(date(2026, 3, 8), date(2026, 3, 8) + timedelta(days - 1))
    with timezone.override("America/New_York"):
        spans = [[edge.astimezone(UTC) for edge in column.span] for column in period.columns()]
        assert (spans[0][0], spans[-1][1]) == period.span
    assert len(spans) <= MOST_COLUMNS
    assert all(first[0] <= first[1] == second[0] for first, second in pairwise(spans))


def test_the_figures_outlive_the_messages(analyst, shop):
    a_days_traffic(shop)
    in_the_playground(shop, analyst.user)
    first, *others = Conversation.objects.order_by("pk")
    messages_erase(conversation=first, messages=first.messages.all())
    for conversation in (first, *others):
        conversation_erase(conversation=conversation)

    assert not Turn.objects.exists()
    assert cards(analyst) == A_DAY | {"High-risk conversations": "0 Crisis messages 1"}
    assert "7 erased turns are counted here" in text_of(analyst.get(reverse("dashboard")))


BAD_CHOICES = {"since=soon": "From:", "until=9999-12-31": "To:", f"agent={10**30}": "Agent:", "agent=%00": "Agent:"}


@pytest.mark.parametrize("query", BAD_CHOICES)
def test_a_bad_choice_is_named_and_no_figures_are_shown(analyst, shop, query):
    say(shop)
    page = soup_of(analyst.get(f"{reverse('dashboard')}?{query}"))
    assert page.select_one(".analysis [role=alert]").text.startswith(BAD_CHOICES[query])
    assert not page.select(".headlines")


def test_days_given_the_wrong_way_round_are_swapped(analyst, shop):
    on(say(shop), datetime(2026, 3, 2, tzinfo=UTC))
    assert cards(analyst, since="2026-03-05", until="2026-03-01")["Turns"].startswith("1 ")


def test_an_empty_dashboard_says_what_to_do(administrator):
    assert "Give it an API key" in text_of(administrator.get("/admin/"))
