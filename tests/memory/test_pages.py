from django.urls import reverse

from replyqa.memory.models import Memory, Summary
from tests.memory.talking import noted, remembered
from tests.support.factories import make_agent, make_user

LIST = "admin:memory_memory_changelist"


def test_a_reviewer_sees_corrects_and_deletes(talk, client):
    talk.say("I keep <b>bees</b>, I sail", noted("I keep <b>bees</b>"), noted("I sail"))
    bees, sail = Memory.objects.order_by("pk")
    client.force_login(make_user("reviewer", talk.agent))
    change = reverse("admin:memory_memory_change", args=[bees.pk])
    for address in (f"{reverse(LIST)}?contact__id__exact={bees.contact_id}", change):
        assert "I keep &lt;b&gt;bees" in client.get(address).text
    client.post(change, {"text": "Keeps wasps"})
    client.post(reverse(LIST), {"action": "delete_selected", "_selected_action": [sail.pk], "post": "yes"})
    assert list(Memory.objects.values_list("text", "corrected_by")) == [("Keeps wasps", "reviewer")]


def test_analysts_only_read_and_other_agents_staff_see_nothing(talk, client):
    talk.say("I sail", noted("I sail"))
    change = reverse("admin:memory_memory_change", args=[Memory.objects.get().pk])
    client.force_login(make_user("analyst", talk.agent))
    assert "I sail" in client.get(change).text
    assert client.post(change, {"text": "I ski"}).status_code == 403
    client.force_login(make_user("administrator", make_agent("other")))
    assert "I sail" not in client.get(reverse(LIST)).text
    client.post(change, {"text": "I ski"})
    assert remembered() == ["I sail"]


def test_a_cleared_summary_is_not_read_again(talk, client):
    turn = talk.say("I sail", answer={"summary": "A sailor."})
    client.force_login(make_user("reviewer", talk.agent))
    assert "A sailor." in client.get(reverse("admin:memory_summary_changelist")).text
    client.post(reverse("admin:memory_summary_delete", args=[turn.conversation_id]), {"post": "yes"})
    talk.say("Hello", noted("I sail"))
    assert (Summary.objects.get().text, remembered()) == ("", [])
