"""The set-up pages, used as an administrator would."""

import json
import logging

import pytest
from django.urls import reverse
from standardwebhooks.webhooks import Webhook

from replyqa.core.jobs import jobs_run_due
from replyqa.core.logs import JsonFormatter
from replyqa.delivery.models import Channel, Destination
from tests.channels.steps import approve, screen, waiting_draft
from tests.support.connecting import make_channel
from tests.support.factories import GOOD, QUESTION
from tests.support.pages import form_values, save, soup_of, text_of

FORM = "form[autocomplete=off]"


def add(client, kind, service):
    """Paste the URL that the empty form shows into the service, and the service's values into the form."""
    url = reverse("channel_add", args=[kind])
    empty = client.get(url)
    service.callback_url = soup_of(empty).select_one("#callback-url").text.removeprefix("https://qa.example.com")
    return client.post(url, form_values(empty, FORM) | service.form(kind), follow=True)


def tried(client, connection):
    return text_of(client.post(reverse(f"{connection._meta.model_name}_test", args=[connection.pk]), follow=True))


def test_a_first_trial_on_wecom_reaches_nobody_until_they_are_allowed(administrator, wecom):
    add(administrator, "wecom_kf", wecom)
    channel = Channel.objects.get()
    wecom.customer_writes(QUESTION)
    jobs_run_due()
    assert "not on the channel's allow-list" in approve(administrator)
    assert wecom.received() == []
    (blocked,) = soup_of(administrator.get(reverse("channel_edit", args=[channel.pk]))).select(".channel-sender")
    assert QUESTION in blocked.text
    assert "Nobody outside the allow-list" in text_of(administrator.post(blocked["action"], follow=True))
    assert "allow-list" not in screen(administrator, "desk_draft", waiting_draft())
    approve(administrator)
    assert wecom.received() == [GOOD]


@pytest.mark.parametrize(
    ("kind", "secret", "works", "fails"),
    [
        ("wecom_kf", "secret", "橡木家具客服", "WeCom 40001"),
        ("wecom_app", "secret", "IT 服务台", "WeCom 40001"),
        ("chatwoot", "access_token", "did not refuse the access token", "HTTP 401"),
    ],
)
def test_the_test_button_and_saved_secrets(administrator, wecom, chatwoot, kind, secret, works, fails):
    service = chatwoot if kind == "chatwoot" else wecom
    assert service.form(kind)[secret] not in add(administrator, kind, service).content.decode()
    channel = Channel.objects.get()
    assert channel.allow_list_on is (service is wecom)
    url = reverse("channel_edit", args=[channel.pk])
    save(administrator, url, selector=FORM, name="Renamed")
    assert works in tried(administrator, channel)
    save(administrator, url, {secret: "mistyped"}, selector=FORM)
    assert fails in tried(administrator, channel)


def test_a_saved_token_is_not_sent_to_a_new_address(agent, administrator, chatwoot, receiver):
    url = reverse("channel_edit", args=[make_channel(agent, "chatwoot", chatwoot).pk])
    assert "Enter it again" in text_of(save(administrator, url, selector=FORM, base_url=receiver.url))
    assert Channel.objects.get().settings["base_url"] == chatwoot.url


def test_a_channel_is_deleted_only_while_it_has_no_conversations(agent, administrator, chatwoot):
    channels = [make_channel(agent, "chatwoot", chatwoot) for _ in range(2)]
    chatwoot.customer_writes(QUESTION)
    for channel in channels:
        administrator.post(reverse("channel_delete", args=[channel.pk]))
    assert list(Channel.objects.all()) == channels[1:]


def test_a_signing_secret_is_made_and_shown_once(administrator, receiver):
    saved = save(administrator, reverse("destination_add", args=["webhook"]), selector=FORM, url=receiver.url)
    secret, destination = soup_of(saved).select_one("#secret").text, Destination.objects.get()
    page = tried(administrator, destination)
    assert "accepted a signed test event" in page
    assert secret not in page
    (call,) = receiver.requests
    assert Webhook(secret).verify(call.content, dict(call.headers))["type"] == "test"


def test_an_email_destination_sends_a_test(administrator, mail_server, settings):
    save(administrator, reverse("destination_add", args=["email"]), selector=FORM, recipients="lin@example.com")
    tried(administrator, Destination.objects.get())
    assert [mail["To"] for mail in mail_server.messages] == ["lin@example.com"]
    settings.REPLYQA_EMAIL_ENABLED = False
    assert "A test message was sent" not in tried(administrator, Destination.objects.get())


def test_alerts_cannot_go_to_the_whole_company(administrator, wecom):
    url = reverse("destination_add", args=["wecom"])
    answer = save(administrator, url, wecom.form("wecom_app"), selector=FORM, recipients="lin|@all")
    assert "@all: This is not a WeCom member's user id." in text_of(answer)
    assert not Destination.objects.exists()


def test_a_callback_url_stays_out_of_the_logs():
    path = reverse("channel_callback", args=[Channel().uid])
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": (path,)})
    assert json.loads(JsonFormatter().format(record))["message"] == "Internal Server Error: /channels/…/"
