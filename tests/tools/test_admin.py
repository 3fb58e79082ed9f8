import json

import pytest
from django.urls import reverse

from audit.events import SYSTEM
from audit.models import Event
from replyqa.configuration.app_agents import app_agent_save
from replyqa.configuration.documents import agent_document
from replyqa.tools.headers import headers_of
from replyqa.tools.models import Tool
from replyqa.tools.models import ToolCall as Call
from tests.support.factories import drafted, make_agent, make_user
from tests.support.model_server import Disconnect
from tests.support.pages import form_values, save, signed_in, soup_of, text_of
from tests.tools import shop
from tests.tools.shop import ask, make_shop, recorded, says
from tests.tools.test_approvals import WAITING, sent, work

pytestmark = pytest.mark.django_db
SECRET, ADD = "Bearer s3cret-of-the-shop", "/admin/tools/tool/add/"


@pytest.fixture
def agent():
    return make_agent(mode="autopilot", profile="facts")


@pytest.fixture
def administrator(agent):
    return signed_in(make_user("administrator", agent))


@pytest.fixture
def typed(agent, server):
    tool = shop.stock_tool(server)
    return tool | {
        "agent": agent.pk,
        "parameters": json.dumps(tool["parameters"]),
        "headers": f"Authorization: {SECRET}\r\n\r\nX-Shop : 7 ",
    }


def change_page():
    return reverse("admin:tools_tool_change", args=[Tool.objects.get().pk])


def test_a_tool_typed_in_is_called_with_its_headers_which_are_never_shown(model, server, agent, administrator, typed):
    pages = [save(administrator, ADD, typed), administrator.get(change_page())]
    save(administrator, change_page(), description="Units in stock.")
    model.answer("chat", shop.LOOK_UP, says(shop.IN_STOCK))
    assert ask(agent, shop.ASKS_STOCK).outcome == "sent"
    assert (server.requests[0].headers["Authorization"], server.requests[0].headers["X-Shop"]) == (SECRET, "7")
    pages.append(administrator.get(reverse("admin:tools_toolcall_change", args=[Call.objects.get().pk])))
    assert "Stored: Authorization, X-Shop." in text_of(pages[1])
    assert '"units": 4' in text_of(pages[2])
    stored = [*agent.versions.values(), *Event.objects.values(), *Tool.objects.values()]
    assert "s3cret" not in str([stored, *(page.content for page in pages)])
    assert agent.versions.count() == 3


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"name": "in stock"}, "Use letters, digits"),
        ({"name": "handoff"}, "A built-in tool has this name."),
        ({"parameters": "{'type': 'object'}"}, "see line 1, column 2"),
        ({"parameters": "[1]"}, "Expected a JSON Schema"),
        ({"parameters": '{"type": "object", "properties": {"contact_id": {}}}'}, "ReplyQA supplies contact_id"),
        ({"url": "shop.example/stock"}, "http"),
        ({"url": "https://shop.example/{order}"}, "{order} is not contact_id"),
        ({"needs_approval": "on"}, "Only an action can wait"),
        ({"headers": SECRET}, "Write each header as Name: value"),
        ({"headers": f"Key: {SECRET}\nkey: 2"}, "Two headers have the same name."),
    ],
    ids=str,
)
def test_a_fault_is_named_and_the_secret_is_not_shown_again(administrator, typed, fault, message):
    page = save(administrator, ADD, typed | fault)
    assert message in " ".join(one.text for one in soup_of(page).select(".errorlist"))
    assert (b"s3cret" in page.content, Tool.objects.count()) == (False, 0)


def test_a_name_is_used_once(server, administrator, typed):
    make_shop(server)
    refund = reverse("admin:tools_tool_change", args=[Tool.objects.get(name="refund_order").pk])
    for page in (save(administrator, ADD, typed), save(administrator, refund, name="stock")):
        assert "already has a tool of this name" in text_of(page)


def test_stored_headers_do_not_follow_a_tool_to_another_host(server, administrator, typed):
    save(administrator, ADD, typed)
    save(administrator, change_page(), url=f"{server.url}/v2/stock")
    assert headers_of(Tool.objects.get())["Authorization"] == SECRET
    assert "The host has changed" in text_of(save(administrator, change_page(), url="https://other.example/stock"))
    save(administrator, change_page(), url="https://other.example/stock", remove_headers="on")
    assert list(Tool.objects.values_list("url", "sealed_headers")) == [("https://other.example/stock", "")]


def test_a_private_address_is_saved_with_a_warning(administrator, typed, settings):
    settings.REPLYQA_ALLOWED_PRIVATE_HOSTS = []
    assert "REPLYQA_ALLOWED_PRIVATE_HOSTS" in text_of(save(administrator, ADD, typed | {"parameters": ""}))
    assert Tool.objects.get().parameters == {"type": "object", "properties": {}}


def test_deleting_a_tool_is_a_version_and_keeps_its_calls(model, agent, administrator, typed):
    save(administrator, ADD, typed)
    model.answer("chat", shop.LOOK_UP, says(shop.IN_STOCK))
    ask(agent, shop.ASKS_STOCK)
    administrator.post(reverse("admin:tools_tool_delete", args=[Tool.objects.get().pk]), {"post": "yes"})
    assert (agent.versions.latest("number").document["tools"], Call.objects.get().name) == ([], "stock")


def test_calls_are_found_by_tool_id_or_contact(model, server, administrator):
    model.answer("chat", [shop.LOOK_UP, shop.REFUND], says(shop.REFUNDED))
    ask(make_shop(server))
    linked = soup_of(administrator.get("/admin/tools/tool/")).find("a", string="Calls")["href"]
    searches = (f"/admin/tools/toolcall/?q={words}" for words in (Call.objects.first().uid, "u-7", "nothing"))
    assert [administrator.get(url).context["cl"].result_count for url in (linked, *searches)] == [1, 1, 2, 0]


def test_an_apps_agent_offers_only_the_settings_that_are_its_own(administrator):
    parent = make_agent(check_modes={"length": "off"})
    child = app_agent_save(parent=parent, slug="mia", document={}, actor=SYSTEM)[0]
    url, before = reverse("admin:agents_agent_change", args=[child.pk]), agent_document(child)
    assert {"name", "mode", "speculative"} & form_values(administrator.get(url)).keys() == {"name"}
    save(administrator, url, name="Mia")
    child.refresh_from_db()
    assert agent_document(child) == before | {"name": "Mia"}


@pytest.fixture
def screen(model, server):
    """The screen of a draft whose refund waits for approval."""
    model.answer("chat", shop.REFUND, says(WAITING))
    model.answer("ReplyDraft", drafted(shop.REFUNDED))
    return reverse("desk_draft", args=[ask(make_shop(server, refund={"needs_approval": True})).draft_id])


@pytest.fixture
def reviewer(agent):
    return signed_in(make_user("reviewer", agent))


def press(client, page, decision, **more):
    form = soup_of(page).select_one(f"form[data-action]:has(button[value={decision}])")
    return client.post(form["action"], form_values(page, "[data-action]") | {"decision": decision} | more, follow=True)


def test_a_reviewer_runs_an_action_from_the_drafts_screen_once(server, screen, reviewer):
    page = reviewer.get(screen)
    assert "For u-7 order A1001 This tool always needs approval." in text_of(page)
    assert press(reviewer, page, "approve", note="Within 30 days.").redirect_chain == [(screen, 302)]
    assert "This action has moved on" in text_of(press(reviewer, page, "approve"))
    work()
    assert (len(server.requests), sent()) == (1, [shop.REFUNDED])
    assert list(Call.objects.values_list("decided_by", "decision_note")) == [("reviewer", "Within 30 days.")]
    assert "refund_order · Succeeded" in text_of(reviewer.get(screen))


def test_a_refused_action_never_runs(server, screen, reviewer):
    page = press(reviewer, reviewer.get(screen), "refuse", back="//other.example/")
    work()
    assert (page.redirect_chain, server.requests, recorded(), sent()) == (
        [(screen, 302)],
        [],
        [("refused", "marked")],
        [],
    )


def test_a_reviewer_who_missed_a_message_is_shown_it_first(model, agent, screen, reviewer):
    stale = reviewer.get(screen)
    model.answer("chat", says(WAITING))
    ask(agent, "Wait, I want to keep it.")
    shown = text_of(press(reviewer, stale, "approve"))
    assert ("The customer wrote again." in shown, "I want to keep it." in shown) == (True, True)
    assert recorded() == [("waiting", "marked")]


@pytest.mark.parametrize(("decision", "status"), [("succeeded", "ok"), ("failed", "error")])
def test_an_unknown_result_is_settled_from_its_alert(model, server, reviewer, decision, status):
    server.answer("/refund", Disconnect())
    model.answer("chat", shop.REFUND, says(shop.UNCONFIRMED))
    alert = ask(make_shop(server)).conversation.alerts.get()
    press(reviewer, reviewer.get(reverse("desk_alert", args=[alert.pk])), decision)
    alert.refresh_from_db()
    assert (recorded(), alert.status, len(server.requests)) == ([(status, "checked")], "closed", 1)


def test_an_analyst_sees_the_action_and_has_no_button(agent, screen):
    panel = soup_of(signed_in(make_user("analyst", agent)).get(screen)).select_one("form[data-action]")
    assert ("A1001" in panel.text, panel.select("button[name]")) == (True, [])
