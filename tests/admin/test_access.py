"""Users, API keys and the audit trail."""

import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client
from django.urls import reverse

from audit.models import Event
from replyqa.agents.models import Agent, ApiKey, User
from tests.support.factories import PASSWORD, make_agent, make_user, submit
from tests.support.pages import save, signed_in, soup_of, text_of

USERS, KEYS, EVENTS = "/admin/agents/user/", "/admin/agents/apikey/", "/admin/audit/event/"


def add_user(client, **fields):
    return save(client, f"{USERS}add/", {"username": "mei", "new_password": PASSWORD, "role": "reviewer"} | fields)


def test_a_new_user_can_sign_in_with_their_role(administrator, shop):
    add_user(administrator, agents=[shop.pk])
    client = Client()
    client.post(reverse("admin:login"), {"username": "mei", "password": PASSWORD})
    assert client.get("/admin/conversations/contact/").status_code == 200
    assert client.get(USERS).status_code == 403
    assert Event.objects.last().details == {"fields": [], "role": "reviewer", "agents": [str(shop.pk)]}


def test_an_administrator_grants_no_more_than_they_have(administrator, shop, bank):
    assert "Select a valid choice" in text_of(add_user(administrator, agents=[shop.pk, bank.pk]))
    assert "Select a valid choice" in text_of(add_user(administrator, agents=[shop.pk], role="superuser"))
    assert "at least one agent" in text_of(add_user(administrator))
    assert not User.objects.filter(username="mei").exists()
    add_user(administrator, agents=[shop.pk], is_superuser="on")
    assert not User.objects.get(username="mei").is_superuser


def test_a_user_who_has_more_is_out_of_reach(administrator, shop, bank):
    root = User.objects.create_superuser("root")
    root.agents.add(shop)
    for user in (make_user("reviewer", shop, bank, name="wider"), root):
        typed = {
            "username": user.username,
            "new_password": "a password of my own",
            "role": "reviewer",
            "agents": shop.pk,
        }
        administrator.post(f"{USERS}{user.pk}/change/", typed)
        assert User.objects.get(pk=user.pk).password == user.password
        assert user.username not in text_of(administrator.get(USERS))


def test_nobody_edits_or_deletes_themselves(superuser):
    own = f"{USERS}{superuser.user.pk}"
    assert "This is you" in text_of(superuser.get(f"{own}/change/"))
    assert superuser.post(f"{own}/change/", {"username": "root", "role": "analyst"}).status_code == 403
    superuser.post(USERS, {"action": "delete_selected", "_selected_action": superuser.user.pk, "post": "yes"})
    assert User.objects.get().is_superuser


def test_a_role_is_replaced_and_the_password_kept(superuser, shop):
    user = make_user("administrator", shop)
    save(superuser, f"{USERS}{user.pk}/change/", role="analyst")
    assert [group.name for group in user.groups.all()] == ["analyst"]
    assert User.objects.get(pk=user.pk).check_password(PASSWORD)


def test_a_weak_password_is_refused(superuser):
    assert "too common" in text_of(add_user(superuser, new_password="password"))


def test_a_key_is_shown_once_and_works_until_it_is_revoked(administrator, shop):
    secret = soup_of(save(administrator, f"{KEYS}add/", name="Site", agent=shop.pk)).select_one("#secret").text
    key, bot = ApiKey.objects.get(), Client(headers={"Authorization": f"Bearer {secret}"})
    assert bot.get("/api/v1/outbox/").status_code == 200
    for url in (KEYS, f"{KEYS}{key.pk}/change/", EVENTS):
        assert secret not in administrator.get(url).text
    administrator.get(reverse("api_key_revoke", args=[key.pk]))
    assert bot.get("/api/v1/outbox/").status_code == 200
    administrator.post(reverse("api_key_revoke", args=[key.pk]))
    assert bot.get("/api/v1/outbox/").status_code == 401
    assert [event.action for event in Event.objects.filter(target_type="agents.apikey").order_by("pk")] == [
        "key.created",
        "key.revoked",
    ]


def test_a_key_reaches_no_further_than_its_maker(administrator, shop, bank):
    child = make_agent("child")
    Agent.objects.filter(pk=child.pk).update(parent=shop)
    assert "Select a valid choice" in text_of(save(administrator, f"{KEYS}add/", name="Site", agent=bank.pk))
    assert "can't make agents" in text_of(save(administrator, f"{KEYS}add/", name="App", agent=child.pk, role="app"))
    assert not ApiKey.objects.exists()


def test_renaming_a_contact_leaves_no_name_in_any_log(administrator, shop):
    contact = submit(shop, contact="u-1", draft="").conversation.contact
    save(administrator, reverse("admin:conversations_contact_change", args=[contact.pk]), name="Wang Fang")
    event = Event.objects.last()
    assert shop.contacts.get().name == "Wang Fang"
    assert (event.actor_name, event.agent_key, event.details) == ("administrator", shop.pk, {"fields": ["name"]})
    assert not LogEntry.objects.exists()


def test_history_leads_to_the_rows_own_events(administrator, shop):
    make_agent("shop", mode="auto", guardrails=["Be kind."])
    link = soup_of(administrator.get(f"/admin/agents/agent/{shop.pk}/change/")).select_one(f"a[href^='{EVENTS}?']")
    rows = [row.get_text(" ") for row in soup_of(administrator.get(link["href"])).select("tr.data-row")]
    assert len(rows) == 2
    assert "What changed: mode, guardrails" in rows[0]


@pytest.mark.parametrize(("role", "sees"), [("administrator", True), ("analyst", False)])
def test_an_event_of_no_agent_is_for_its_author(administrator, shop, role, sees):
    add_user(administrator, agents=[shop.pk])
    client = administrator if role == "administrator" else signed_in(make_user(role, shop))
    assert ("Role: Reviewer" in text_of(client.get(EVENTS))) is sees
