"""The kinds of alert destination: a webhook for programs, and e-mail and WeCom for people."""

import smtplib
import uuid
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar

from django import forms
from django.conf import settings
from django.core import mail
from django.core.validators import MaxLengthValidator, validate_email
from django.utils import timezone, translation
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from replyqa.channels.links import public_url
from replyqa.channels.notices.wording import alert_text
from replyqa.channels.options import Options, Words
from replyqa.channels.webhooks import Gone, WebhookOptions, webhook_post, webhook_stop, webhook_test
from replyqa.channels.wecom.client import WeCom
from replyqa.channels.wecom.options import Credentials, agent_id_field, validate_member
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Destination, Notice
from replyqa.delivery.senders import Repeats

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

MOST_RECIPIENTS = MaxLengthValidator(100, _("The limit is 100 recipients."))


class Notifier(ABC):
    label: ClassVar["StrOrPromise"]
    options: ClassVar[type[Options]]
    repeats: ClassVar[Repeats]
    for_people: ClassVar[bool] = False

    def __init__(self, destination: Destination) -> None:
        self.destination = destination

    @abstractmethod
    def send(self, notice: Notice) -> str: ...

    @abstractmethod
    def test(self) -> str: ...


class WebhookNotifier(Notifier):
    label = _("Webhook")
    options = WebhookOptions
    repeats = Repeats.DROPPED

    def send(self, notice: Notice) -> str:
        try:
            webhook_post(self.destination, id=notice.uid, type=notice.kind, at=notice.created_at, data=notice.data)
        except Gone as gone:
            webhook_stop(self.destination, gone, enabled=False)
            raise
        return ""

    def test(self) -> str:
        return webhook_test(self.destination)


class PeopleNotifier(Notifier):
    for_people = True

    @abstractmethod
    def tell(self, title: str, body: str, key: uuid.UUID) -> str: ...

    def send(self, notice: Notice) -> str:
        with translation.override(self.destination.settings["language"]):
            title, body = alert_text(notice)
        return self.tell(title, body, notice.uid)

    def test(self) -> str:
        with translation.override(self.destination.settings["language"]):
            title = gettext("[ReplyQA] This is a test of your alerts")
        self.tell(title, f"{timezone.now():%Y-%m-%d %H:%M:%S} UTC\n{public_url('admin:index')}", uuid.uuid4())
        return gettext("A test message was sent. Check that it arrived.")


def _language_field() -> forms.ChoiceField:
    return forms.ChoiceField(label=_("Language"), choices=settings.LANGUAGES, initial=translation.get_language)


class EmailOptions(Options):
    recipients = Words(label=_("E-mail addresses"), each=validate_email, validators=[MOST_RECIPIENTS])
    language = _language_field()


class EmailNotifier(PeopleNotifier):
    label = _("E-mail")
    options = EmailOptions
    repeats = Repeats.SENT_TWICE

    def tell(self, title: str, body: str, key: uuid.UUID) -> str:
        if not settings.REPLYQA_EMAIL_ENABLED:
            raise SendError(gettext_noop("No mail server is set. Set EMAIL_URL."), permanent=True)
        headers = {"Message-ID": f"<{key}@replyqa>", "Auto-Submitted": "auto-generated"}
        server: Any = mail.get_connection()
        connected = False
        try:
            server.open()
            connected = True
            server.send_messages(
                [mail.EmailMessage(title, body, to=self.destination.settings["recipients"], headers=headers)]
            )
        except smtplib.SMTPRecipientsRefused as error:
            raise _smtp_error(min(code for code, _reason in error.recipients.values())) from None
        except smtplib.SMTPResponseException as error:
            raise _smtp_error(error.smtp_code) from None
        except OSError as error:
            cause = gettext_noop("The mail server did not answer.")
            raise SendError(cause, type(error).__name__, may_have_arrived=connected) from None
        finally:
            with suppress(OSError):
                server.close()
        return ""


def _smtp_error(code: int) -> SendError:
    return SendError(gettext_noop("The mail server refused the message."), f"SMTP {code}", permanent=code >= 500)


class WeComOptions(Credentials):
    agent_id = agent_id_field()
    recipients = Words(label=_("Members' user ids"), each=validate_member, validators=[MOST_RECIPIENTS])
    language = _language_field()
    field_order = ["corp_id", "agent_id"]


class WeComNotifier(PeopleNotifier):
    label = _("WeCom message")
    options = WeComOptions
    repeats = Repeats.DROPPED  # WeCom's duplicate check lasts four hours, which is longer than all the retries.

    def tell(self, title: str, body: str, key: uuid.UUID) -> str:
        members = self.destination.settings["recipients"]
        return WeCom(self.destination).message_send(members, f"{title}\n{body}", drop_repeats=True)

    def test(self) -> str:
        WeCom(self.destination).refusal_forget()
        return super().test()


DESTINATIONS: dict[str, type[Notifier]] = {"email": EmailNotifier, "wecom": WeComNotifier, "webhook": WebhookNotifier}


def notifier_of(destination: Destination) -> Notifier:
    return DESTINATIONS[destination.kind](destination)
