from audit.models import Event
from safety.models import Guardrail
from tests.support.factories import make_agent
from tests.support.pages import form_values, save, text_of

LIST = "/admin/safety/guardrail/"


def versioned(agent):
    return agent.versions.latest("number").document["guardrails"]


def test_adding_moving_and_deleting_are_versions_of_the_agents(superuser, shop, bank):
    save(superuser, f"{LIST}add/", text="Name no rivals.", agent_key=shop.pk)
    rule = Guardrail.objects.get()
    assert versioned(shop) == ["Name no rivals."]
    save(superuser, f"{LIST}{rule.pk}/change/", agent_key=bank.pk)
    assert (versioned(shop), versioned(bank)) == ([], ["Name no rivals."])
    superuser.post(LIST, {"action": "delete_selected", "_selected_action": rule.pk, "post": "yes"})
    assert versioned(bank) == []
    actions = Event.objects.filter(target_type="safety.guardrail").order_by("pk").values_list("action", flat=True)
    assert list(actions) == ["record.added", "record.changed", "record.deleted"]


def test_a_rule_for_every_agent_takes_every_agent(administrator):
    save(administrator, f"{LIST}add/", text="Name no rivals.", agent_key="")
    rule, bank = Guardrail.objects.get(agent_key=None), make_agent("bank")
    assert "Name no rivals." in text_of(administrator.get(f"{LIST}{rule.pk}/change/"))
    assert administrator.post(f"{LIST}{rule.pk}/change/", {"text": "Anything goes."}).status_code == 403
    administrator.post(LIST, {"action": "delete_selected", "_selected_action": rule.pk, "post": "yes"})
    for agent_key in ("", bank.pk):
        save(administrator, f"{LIST}add/", text="Refuse everything.", agent_key=agent_key)
    assert [rule.text for rule in Guardrail.objects.all()] == ["Name no rivals."]


def test_a_refused_save_is_undone_and_keeps_what_was_typed(administrator):
    shop = make_agent("shop", guardrails=[f"Rule {number}" for number in range(100)])
    answer = save(administrator, f"{LIST}add/", text="One too many.", agent_key=shop.pk)
    assert "At most 100 can be active" in text_of(answer)
    assert form_values(answer)["text"] == ["One too many."]
    assert Guardrail.objects.count() == 100
