import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.urls import reverse

from audit.events import SYSTEM
from audit.models import Event
from replyqa.agents.models import Provider
from replyqa.configuration.app_agents import app_agent_save
from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.delivery.boundaries import api_channel
from replyqa.privacy.erasure import contact_erase
from replyqa.privacy.export import contact_export
from tests.privacy.traces import tables_with, talk
from tests.support.factories import BAD, EVIDENCE, GOOD, api_client, drafted, make_agent, make_key, make_user, submit
from tests.support.model_server import Block
from tests.support.pages import signed_in, soup_of, text_of
from tests.support.serving import Installation, api_at, eventually
from tests.tools.shop import make_shop

pytestmark = pytest.mark.django_db
COPIES = {
    *("conversations.message", "conversations.note", "safety.assessment", "safety.precedent", "audit.qualityaudit"),
    *("review.draft", "review.draftrevision", "memory.memory", "memory.summary", "tools.toolcall", "evaluation.case"),
}


def erase(agent, contact):
    contact_erase(agent=agent, contact_id=contact, actor=SYSTEM)


def test_every_copy_goes_and_other_peoples_words_and_the_counts_stay(model, server):
    agent = make_shop(server)
    talk(model, agent, "ann", "quokkas"), talk(model, agent, "bob", "wombats")
    reviewer, before = api_client(agent, "reviewer"), tables_with("wombats")
    counts = reviewer.get("/api/v1/counts/").json()
    assert tables_with("quokkas") >= COPIES
    assert reviewer.delete("/api/v1/contacts/ann/").status_code == 204
    assert (tables_with("quokkas"), tables_with("'ann'"), tables_with("wombats")) == (set(), set(), before)
    assert reviewer.get("/api/v1/counts/").json() == counts
    [month] = counts["results"]
    assert {"turns": 6, "crisis_referrals": 2, "level.crisis": 2}.items() <= month["counts"].items()
    assert Event.objects.filter(action="contact.erased").count() == 1
    assert reviewer.delete("/api/v1/contacts/ann/").json()["error"]["code"] == "not_found"


def test_an_export_has_every_table_that_has_their_words_and_nobody_elses(model, server):
    agent = make_shop(server)
    talk(model, agent, "ann", "quokkas"), talk(model, agent, "bob", "wombats")
    exported = api_client(agent, "app").get("/api/v1/contacts/ann/export/").json()
    assert {table for table, rows in exported["records"].items() if "quokkas" in str(rows)} == tables_with("quokkas")
    assert "wombats" not in str(exported)
    assert exported["conversations"][0]["messages"][0]["text"] == "I like quokkas. Is the oak desk in stock?"
    assert [memory["text"] for memory in exported["memories"]] == ["Likes quokkas"]


def test_it_follows_a_person_to_the_apps_agents_and_to_before_they_signed_in():
    app, other = make_agent(), make_agent("other")
    companion = app_agent_save(parent=app, slug="mia", document={}, actor=SYSTEM)[0]
    submit(companion, "quokkas, before", draft=GOOD), submit(companion, "quokkas, after", contact="ann", draft=GOOD)
    submit(other, "wombats", contact="ann", draft=GOOD)
    own = {"base_url": "https://llm.example/v1", "api_key": "sk-anns-own", "model": "hers"}
    assert api_client(app, "app").put("/api/v1/contacts/ann/provider/", own).status_code == 204
    channel = api_channel(companion)
    channel.allow_list = ["ann", "bob"]
    channel.save()
    assert "sealed" not in str(contact_export(agent=app, contact_id="ann", actor=SYSTEM))
    erase(app, "ann")
    assert (tables_with("quokkas"), Provider.objects.count(), api_channel(companion).allow_list) == (set(), 0, ["bob"])
    assert list(Contact.objects.values_list("agent__slug", "external_id")) == [("other", "ann")]


@pytest.fixture
def group():
    agent = make_agent(mode="autopilot", profile="facts")
    channel = api_channel(agent)
    channel.private_only = False
    channel.save()
    Conversation.objects.filter(pk=submit(agent, "Hi", contact="ann", draft="Hello.").conversation_id).update(
        is_group=True
    )
    submit(agent, "I like quokkas.", contact="ann", draft="So do I like quokkas.")
    return agent


def test_in_a_group_only_their_words_go_also_from_later_drafts(group):
    held = submit(group, "I like wombats. How much is the oak desk?", contact="bob", draft=BAD)
    assert "quokkas" in str(held.draft.case)
    assert "wombats" not in str(contact_export(agent=group, contact_id="ann", actor=SYSTEM))
    assert "quokkas" not in str(contact_export(agent=group, contact_id="bob", actor=SYSTEM))
    erase(group, "ann")
    assert (tables_with("quokkas"), Conversation.objects.get().contact.external_id) == (set(), "bob")
    path = f"/api/v1/drafts/{held.draft.uid}/approve/"
    assert api_client(group, "reviewer").post(path, {"revision": 1, "text": GOOD}).status_code == 200
    erase(group, "bob")
    assert not Conversation.objects.exists()


@pytest.mark.parametrize(("step", "calls"), [("SafetyVerdict", 1), ("ReplyDraft", 1), ("ReplyDraft", 2)])
def test_a_turn_under_way_writes_nothing_back(served, model, step, calls):
    agent, release = make_agent(mode="auto"), threading.Event()
    model.answer(step, *[drafted(BAD)] * (calls - 1), Block(release, drafted() if step == "ReplyDraft" else None))
    turn = {"conversation": "c-1", "contact": "ann", "message": "quokkas: how much is the oak desk?"}
    with api_at(served, make_key(agent)) as bot, ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(bot.post, "turns/", json=turn | {"evidence": EVIDENCE})
        model.wait_for(step, calls)
        erase(agent, "ann")
        release.set()
        assert (waiting.result().status_code, waiting.result().json()["error"]["code"]) == (409, "erased")
    assert tables_with("quokkas") == set()


def test_anothers_turn_under_way_in_a_group_starts_again_without_their_words(workers, model, group):
    release = threading.Event()
    model.answer("ReplyDraft", Block(release, drafted()))
    submit(group, contact="bob", wait=False)
    model.wait_for("ReplyDraft", 1)
    erase(group, "ann")
    release.set()
    eventually(Message.objects.filter(text=GOOD).exists)
    assert (tables_with("quokkas"), "quokkas" in model.prompts("ReplyDraft")[-1]) == (set(), False)


def test_an_administrator_exports_and_then_erases_from_the_contacts_page():
    agent = make_agent()
    contact = submit(
        agent, "我喜欢 quokkas", contact="ann", draft=GOOD, judged={"category": "self_harm"}
    ).message.sender
    client = signed_in(make_user("administrator", agent))
    buttons = soup_of(client.get(reverse("admin:conversations_contact_change", args=[contact.pk]))).select("form")[-1:]
    form = next(one for one in buttons if "export" in one.get("action", ""))
    assert "我喜欢" in client.post(form["action"]).content.decode()
    assert "An alert is still open" in text_of(client.get(form.a["href"]))
    assert tables_with("quokkas")
    assert "were erased" in text_of(client.post(form.a["href"], follow=True))
    assert tables_with("quokkas") == set()
    assert "Whole year 1 0 1 0 0 1 0 0" in text_of(client.get(reverse("totals")))


def test_the_commands_leave_no_byte_of_it_in_sqlites_files(tmp_path):
    installation = Installation.ready(tmp_path / "home", {})
    with installation.started() as started:
        key = installation.run("apikey", "bot", "--agent", "default").stdout.strip()
        with api_at(started.url, key) as bot:
            turn = {"conversation": "c-1", "contact": "ann", "message": "I like quokkas.", "draft": GOOD}
            bot.post("turns/", json=turn).raise_for_status()
        exported = json.loads(installation.run("contacts", "export", "ann", "--agent", "default").stdout)
        assert exported["conversations"][0]["messages"][0]["text"] == "I like quokkas."

        def files_with_it():
            return [path for path in installation.home.rglob("*") if path.is_file() and b"quokkas" in path.read_bytes()]

        assert files_with_it()
        installation.run("contacts", "erase", "ann", "--agent", "default")
        assert files_with_it() == []
