import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from replyqa.knowledge.models import Entry
from replyqa.knowledge.selectors import knowledge_search
from tests.support.factories import make_agent, make_user


@pytest.fixture
def agent(db, client):
    agent = make_agent()
    client.force_login(make_user("administrator", agent))
    return agent


def upload(client, agent, encoding="GB18030", **options):
    file = SimpleUploadedFile("价目.csv", "商品,价格\n<i>书桌,329元".encode("gb18030"))
    given = {"agent": agent.pk, "file": file, "encoding": encoding, **options}
    return client.post(reverse("knowledge_import"), given, follow=True)


def known(agent):
    return [item["content"] for item in knowledge_search(agent, queries=[""])]


def test_import_try_and_delete_a_source(client, agent):
    assert "The file is not UTF-8 text" in upload(client, agent, "UTF-8").text
    assert "That time has passed" in upload(client, agent, expires="2020-01-01").text
    assert "&lt;i&gt;书桌; 价格: 329元" in upload(client, agent, expires="2099-01-01").text
    assert "商品: &lt;i&gt;书桌" in client.post(reverse("knowledge_try"), {"agent": agent.pk, "message": "书桌"}).text
    delete = reverse("admin:knowledge_source_delete", args=[agent.knowledge_sources.get().pk])
    for address in (reverse("admin:knowledge_source_changelist"), delete):
        assert "价目.csv" in client.get(address).text
    client.post(delete, {"post": "yes"})
    assert known(agent) == []


def test_an_imported_entry_can_be_expired_and_not_reworded(client, agent):
    upload(client, agent)
    given = {"text": "Free", "expires_at_0": "2020-01-01", "expires_at_1": "00:00"}
    client.post(reverse("admin:knowledge_entry_change", args=[Entry.objects.get().pk]), given)
    assert known(agent) == []
    assert "329元" in client.get(reverse("admin:knowledge_entry_changelist"), {"state": "expired"}).text


def test_each_change_to_typed_knowledge_is_a_version_and_is_searched_at_once(client, agent):
    client.post(reverse("admin:knowledge_entry_add"), {"agent": agent.pk, "text": "Closed on Sundays."})
    entry = Entry.objects.get()
    assert known(agent) == ["Closed on Sundays."]
    client.post(reverse("admin:knowledge_entry_change", args=[entry.pk]), {"text": "Open daily."})
    assert known(agent) == ["Open daily."]
    client.post(reverse("admin:knowledge_entry_delete", args=[entry.pk]), {"post": "yes"})
    assert known(agent) == []
    versions = [version.document["knowledge"] for version in agent.versions.order_by("number")]
    assert versions == [[], ["Closed on Sundays."], ["Open daily."], []]


def test_another_agents_knowledge_is_out_of_reach(client, agent):
    other = make_agent("other", knowledge=["Staff pay half."])
    upload(client, other)
    client.post(reverse("admin:knowledge_entry_add"), {"agent": other.pk, "text": "Free."})
    assert known(other) == ["Staff pay half."]
    assert "Staff pay" not in client.post(reverse("knowledge_try"), {"agent": other.pk, "message": "pay"}).text
    assert "Staff pay" not in client.get(reverse("admin:knowledge_entry_changelist")).text
