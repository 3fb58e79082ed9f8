import pytest
from django.urls import reverse

from audit import gate
from audit.models import Event, QualityAudit
from replyqa.admin.labels import CHECK_LABELS
from replyqa.admin.pages.agents import model_admin, wording
from replyqa.agents.models import Agent
from replyqa.configuration.documents import agent_document
from safety.models import Assessment, Guardrail
from tests.support.factories import GOOD, make_agent, make_key, make_user, submit
from tests.support.pages import form_values, save, signed_in, soup_of, text_of

ADD = "/admin/agents/agent/add/"
TUNED = {
    "preset": "shop",
    "instructions": "Be brief.\nBe kind.",
    "check_modes": {"length": "soft"},
    "check_weights": {"length": 0, "continuity": 9},
    "word_lists": {"risk": ["投诉", "ombudsman"]},
    "fixed_replies": {"holding": {"zh-hans": "请稍等。\n同事马上来。"}},
}


def page_of(agent, page="change"):
    return reverse(f"admin:agents_agent_{page}", args=[agent.pk])


def test_every_check_and_word_list_has_its_wording():
    assert list(wording.CHECK_DEMANDS) == list(CHECK_LABELS) == list(gate.CHECKS)
    assert list(wording.WORD_LISTS) == list(gate.WORD_LISTS)


@pytest.mark.parametrize(("preset", "mode", "guardrails"), [("companion", "autopilot", 2), ("", "review", 0)])
def test_a_new_agent_starts_from_a_preset_and_is_its_makers(administrator, preset, mode, guardrails):
    answer = save(administrator, ADD, preset=preset, name="小雨", slug="xiaoyu", region="CN")
    agent = Agent.objects.get(slug="xiaoyu")
    assert (agent.name, agent.region, agent.mode, agent.version) == ("小雨", "CN", mode, 1)
    assert Guardrail.objects.filter(agent_key=agent.pk).count() == guardrails
    assert answer.redirect_chain == [(page_of(agent), 302)]
    assert [event.action for event in Event.objects.filter(agent_key=agent.pk)] == ["agent.created"]


def test_a_taken_slug_does_not_reach_the_other_agent(administrator, bank):
    assert "already exists" in text_of(save(administrator, ADD, name="Mine", slug="bank"))
    assert (Agent.objects.get(slug="bank").name, administrator.user.agents.count()) == ("Bank", 1)


def test_saving_the_form_untouched_changes_nothing(administrator):
    agent = make_agent("shop", **TUNED)
    before = agent_document(agent)
    assert "was changed successfully" in text_of(save(administrator, page_of(agent)))
    assert agent_document(Agent.objects.get()) == before
    assert Agent.objects.get().version == agent.version


def test_structured_settings_are_typed_as_text(administrator):
    agent = make_agent("shop", **TUNED)
    typed = {
        "gate_checks.length.mode": "",
        "gate_checks.question_count.mode": "off",
        "gate_checks.continuity.weight": "",
        "gate_words.risk.phrases": "",
        "gate_words.internal.phrases": " Project Kite \r\n\r\n风筝计划\r\nProject Kite",
        "replies.fallback.en": "One moment.\r\nWe are on it.",
        "watch_phrases": "",
        "stages-0-next_steps": "book a visit\r\n预约到店",
        "stages-2-DELETE": "on",
    }
    save(administrator, page_of(agent), typed)
    saved = agent.versions.get(number=agent.version + 1)
    assert saved.created_by == "administrator"
    assert saved.document == agent_document(Agent.objects.get())
    assert saved.document["check_modes"] == {"question_count": "off"}
    assert saved.document["check_weights"] == {"length": 0}
    assert saved.document["word_lists"] == {"internal": ["Project Kite", "风筝计划"]}
    assert saved.document["fixed_replies"] == TUNED["fixed_replies"] | {
        "fallback": {"en": "One moment.\nWe are on it."}
    }
    assert saved.document["watch_phrases"] == []
    assert [stage["next_steps"][0] for stage in saved.document["stages"]] == ["book a visit", "track the order"]


BAD_INPUT = {
    "weight": ({"gate_checks.length.weight": "101"}, "Length · Weight: Ensure this value is less than or equal to 100"),
    "mode": ({"gate_checks.length.mode": "maybe"}, "Length · Mode: Select a valid choice"),
    "NUL in a list": ({"gate_words.risk.phrases": "a\0b"}, "Null characters"),
    "NUL in phrases": ({"watch_phrases": "a\0b"}, "Null characters"),
    "two stages of one name": ({"stages-1-name": "choosing"}, "duplicate"),
}


@pytest.mark.parametrize(("typed", "said"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_is_named_and_what_was_typed_is_kept(administrator, typed, said):
    agent = make_agent("shop", **TUNED)
    answer = save(administrator, page_of(agent), typed | {"replies.fallback.en": "Typed with care."})
    assert said in text_of(answer)
    assert form_values(answer)["replies.fallback.en"] == ["Typed with care."]
    assert Agent.objects.get().version == agent.version


def test_a_stale_form_warns_before_it_replaces_a_colleagues_change(administrator, shop):
    opened = form_values(administrator.get(page_of(shop))) | {"name": "Mine"}
    make_agent("shop", mode="shadow")
    warned = administrator.post(page_of(shop), opened)
    assert "Somebody changed this agent" in text_of(warned)
    assert Agent.objects.get().name == "Shop"
    administrator.post(page_of(shop), form_values(warned))
    assert Agent.objects.get().name == "Mine"


def test_a_setting_with_no_place_still_appears(administrator, shop, monkeypatch):
    placed = {title: names for title, names in model_admin.TABS.items() if "context_budget" not in names}
    monkeypatch.setattr(model_admin, "TABS", placed)
    save(administrator, page_of(shop), context_budget="7000")
    assert Agent.objects.get().context_budget == 7000


def test_an_analyst_reads_the_grids_and_not_json(db):
    agent = make_agent("shop", **TUNED)
    shown = signed_in(make_user("analyst", agent)).get(page_of(agent))
    assert soup_of(shown).select_one("fieldset[disabled] [name='gate_words.risk.phrases']").text.split() == [
        "投诉",
        "ombudsman",
    ]
    assert '["' not in text_of(shown)


@pytest.mark.parametrize(("kind", "kept"), [("live", True), ("sample", False)])
def test_only_an_agent_without_real_customers_can_be_deleted(administrator, kind, kept):
    agent = make_agent("shop", preset="shop")
    make_key(agent)
    submit(agent, draft=GOOD, judged={})
    agent.conversations.update(kind=kind)
    answer = administrator.post(page_of(agent, "delete"), {"post": "yes"}, follow=True)
    assert ("has talked to customers" in text_of(answer)) is kept
    assert {model.objects.exists() for model in (Agent, Assessment, QualityAudit, Guardrail)} == {kept}
    assert Event.objects.filter(action="agent.deleted").exists() is not kept
