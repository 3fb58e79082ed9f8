import pytest
from django.urls import reverse

from audit.models import Event
from replyqa.agents.models import Provider
from replyqa.core.sealing import seal, unseal
from tests.support.model_server import Status
from tests.support.pages import form_values, save, soup_of, text_of

ADD, LIST = "/admin/agents/provider/add/", "/admin/agents/provider/"
KEY = "sk-a-secret-of-the-operator"


@pytest.fixture
def provider(db, model):
    return Provider.objects.create(name="Main", base_url=model.base_url, model="m", sealed_api_key=seal(KEY))


def page_of(provider):
    return reverse("admin:agents_provider_change", args=[provider.pk])


def stored_key(provider):
    return unseal(Provider.objects.get(pk=provider.pk).sealed_api_key)


def test_a_new_key_is_sealed_and_never_shown(administrator, model):
    answer = save(administrator, ADD, name="Main", base_url=model.base_url, model="m", api_key=f" {KEY}\n")
    provider = Provider.objects.get()
    assert (stored_key(provider), provider.extra_body) == (KEY, {})
    for response in (answer, administrator.get(page_of(provider))):
        assert KEY not in response.text
        assert provider.sealed_api_key not in response.text
    assert KEY not in provider.sealed_api_key


def test_an_empty_field_keeps_the_key_and_the_event_names_only_fields(administrator, provider):
    save(administrator, page_of(provider), model="other")
    assert stored_key(provider) == KEY
    assert Event.objects.last().details == {"fields": ["model"]}


@pytest.mark.parametrize(
    ("more", "key", "saved"),
    [({}, KEY, False), ({"api_key": "sk-new"}, "sk-new", True), ({"remove_key": "on"}, "", True)],
)
def test_the_stored_key_never_goes_to_a_new_address(administrator, provider, more, key, saved):
    answer = save(administrator, page_of(provider), base_url=f"{provider.base_url}/other", **more)
    provider.refresh_from_db()
    assert (stored_key(provider), provider.base_url.endswith("/other")) == (key, saved)
    assert ("enter the key again" in text_of(answer)) is not saved


BAD_INPUT = {
    "key with a space": ({"api_key": "Bearer sk-1"}, "no spaces"),
    "key in Chinese": ({"api_key": "密钥"}, "no spaces"),
    "broken JSON": ({"extra_body": '{"a": }'}, "line 1, column 7"),
    "JSON list": ({"extra_body": "[]"}, "Enter a JSON object"),
    "NaN": ({"extra_body": '{"a": NaN}'}, "can't be stored"),
    "password in the address": ({"base_url": "http://me:pw@localhost/v1"}, "Leave the password out"),
    "a typed key is lost with the form": ({"api_key": "sk-new", "model": ""}, "Enter it again"),
}


@pytest.mark.parametrize(("fields", "said"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_bad_input_is_explained(administrator, provider, fields, said):
    assert said in text_of(save(administrator, page_of(provider), **fields))
    assert stored_key(provider) == KEY


def test_a_list_cannot_be_filtered_by_the_sealed_key(administrator, provider):
    assert administrator.get(LIST, {"sealed_api_key__startswith": "g"}).status_code == 400


def test_save_and_test_calls_the_provider_as_saved(administrator, provider, model):
    answer = save(administrator, page_of(provider), model="newer", _test="")
    assert "newer answered in" in text_of(answer)


def test_a_failed_test_says_what_to_fix(administrator, provider, model):
    model.answer("ConnectionTest", Status(401, f"Incorrect API key provided: {KEY}"))
    answer = administrator.post(reverse("provider_test", args=[provider.pk]), follow=True)
    assert "The API key was refused" in text_of(answer)
    assert KEY not in answer.text


def test_a_key_sealed_under_another_secret_is_named_as_the_fault(administrator, provider, model):
    Provider.objects.update(sealed_api_key="not ours")
    answer = administrator.post(reverse("provider_test", args=[provider.pk]), follow=True)
    assert "saved under another secret key" in text_of(answer)
    assert not model.requests


def test_the_default_provider_can_be_tested(administrator, model):
    assert "scripted at 127.0.0.1" in text_of(administrator.get(LIST))
    assert "scripted answered in" in text_of(administrator.post(reverse("default_provider_test"), follow=True))


def test_a_contacts_own_provider_is_nowhere(superuser, shop, provider, model):
    own = Provider.objects.create(name="contact-7", base_url=model.base_url, model="m", is_contacts_own=True)
    for url in (LIST, page_of(provider), reverse("admin:agents_agent_change", args=[shop.pk])):
        assert "contact-7" not in superuser.get(url).text
    assert superuser.get(page_of(own)).status_code == 302
    assert superuser.post(reverse("provider_test", args=[own.pk])).status_code == 404


@pytest.mark.parametrize("as_voter", [False, True])
@pytest.mark.parametrize("as_second", [False, True])
def test_a_provider_that_others_depend_on_is_read_only(administrator, bank, provider, as_voter, as_second):
    typed = form_values(administrator.get(page_of(provider))) | {"model": "mine"}
    used = Provider.objects.create(name="First", base_url=provider.base_url, backup=provider) if as_second else provider
    (used.voting_agents if as_voter else used.agents).add(bank)
    shown = administrator.get(page_of(provider))
    assert "so you can't change it" in text_of(shown)
    assert not soup_of(shown).select("[name=api_key]")
    assert administrator.post(page_of(provider), typed).status_code == 403
    assert administrator.post(page_of(provider).replace("change", "delete"), {"post": "yes"}).status_code == 403


def test_renaming_or_deleting_a_voter_is_a_new_version_of_the_agent(administrator, shop, provider):
    shop.voters.add(provider)
    save(administrator, page_of(provider), name="Renamed")
    assert shop.versions.latest("number").document["voters"] == ["Renamed"]
    administrator.post(page_of(provider).replace("change", "delete"), {"post": "yes"})
    assert shop.versions.latest("number").document["voters"] == []
