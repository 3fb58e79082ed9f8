"""Outgoing webhooks, by the Standard Webhooks specification."""

import base64
import json
import secrets
import uuid
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.core.validators import RegexValidator
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from standardwebhooks.webhooks import Webhook

from replyqa.channels.http import exchange, successful
from replyqa.channels.options import Options, Secret, Url
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Connection

OLD_SECRET_SIGNS_FOR = timedelta(hours=24)
SECRET_SHAPE = r"^whsec_(?:[A-Za-z0-9+/]{4}){8,21}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"


class Gone(SendError):
    """The receiver answered 410, which asks for no more."""


class WebhookOptions(Options):
    url = Url(label=_("Webhook URL"), max_length=500)
    secret = Secret(
        label=_("Signing secret"),
        required=False,
        validators=[RegexValidator(SECRET_SHAPE, _("A signing secret is whsec_ and the base64 of 24 to 64 bytes."))],
        help_text=_("Leave it empty at first, and one is made and shown once."),
    )
    rotate = forms.BooleanField(
        label=_("Make a new secret"), required=False, help_text=_("The old one goes on signing for 24 hours.")
    )

    def __init__(self, data: Mapping[str, Any] | None = None, *, connection: Connection) -> None:
        super().__init__(data, connection=connection)
        if "secret" not in self.stored:
            del self.fields["rotate"]
        else:
            self.fields["secret"].help_text = ""

    def clean(self) -> None:
        given, old = self.cleaned_data, self.stored.get("secret")
        wanted = given.pop("rotate", False) or (given.get("url") and not old)
        if wanted and not given.get("secret"):
            given["secret"] = self.shown_once = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        if old and given.get("secret") not in (None, "", old):
            self.stored |= {"old_secret": old, "old_secret_until": (timezone.now() + OLD_SECRET_SIGNS_FOR).isoformat()}


def webhook_post(connection: Connection, *, id: uuid.UUID, type: str, at: datetime, data: Mapping[str, Any]) -> None:
    body = json.dumps({"type": type, "timestamp": at.isoformat(), "data": data}, ensure_ascii=False).encode()
    now = timezone.now()
    headers = {
        "Content-Type": "application/json",
        "webhook-id": str(id),
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(key).sign(str(id), now, body) for key in _signing_keys(connection)),
    }
    response = exchange("POST", connection.settings["url"], content=body, headers=headers)
    if response.status_code == 410:
        raise Gone(
            gettext_noop("The receiver asked for no more webhooks, so they are off."), "HTTP 410", permanent=True
        )
    successful(response)


def webhook_test(connection: Connection) -> str:
    webhook_post(connection, id=uuid.uuid4(), type="test", at=timezone.now(), data={"agent": connection.agent.slug})
    return gettext("The receiver accepted a signed test event.")


@transaction.atomic
def webhook_stop(connection: Connection, gone: Gone, **changes: Any) -> None:
    """Unless the operator has changed the address meanwhile."""
    unchanged = type(connection)._default_manager.filter(pk=connection.pk, settings__url=connection.settings["url"])
    unchanged.update(cause=gone.cause, detail=gone.detail, **changes)


def _signing_keys(connection: Connection) -> list[str]:
    keys = connection.secrets()
    if "old_secret" in keys and datetime.fromisoformat(keys["old_secret_until"]) > timezone.now():
        return [keys["secret"], keys["old_secret"]]
    return [keys["secret"]]
