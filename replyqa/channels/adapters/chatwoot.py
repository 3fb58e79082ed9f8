"""A Chatwoot Agent Bot."""

import hashlib
import hmac
import json
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from django import forms
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from replyqa import net
from replyqa.channels.adapter import Adapter, Forged, register
from replyqa.channels.http import exchange, json_object, successful
from replyqa.channels.inbound import Chat, Media, customer_wrote, route_find, route_move, staff_wrote, storable
from replyqa.channels.models import Attachment
from replyqa.channels.notices.errands import hand_over_queue, note_queue
from replyqa.channels.options import Options, Secret, Url
from replyqa.conversations.models import Alert
from replyqa.core.errors import InvalidInput
from replyqa.core.limits import UPLOAD_BYTES
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Delivery, Route
from replyqa.delivery.settling import delivery_report_echo
from replyqa.review.models import Draft

Event = Mapping[str, Any]

TOLERANCE_SECONDS = 300
MOST_REDIRECTS = 3
STATES = {"pending": Route.State.BOT, "resolved": Route.State.ENDED}  # Any other status is with staff.
STATUS_EVENTS = {"conversation_opened": Route.State.STAFF, "conversation_resolved": Route.State.ENDED}
MEDIA_KINDS = {
    "image": Attachment.Kind.PICTURE,
    "audio": Attachment.Kind.VOICE,
    "video": Attachment.Kind.VIDEO,
    "file": Attachment.Kind.FILE,
}


class HandOver(models.TextChoices):
    NEEDED = "needed", _("When a person is needed")
    HELD = "held", _("Whenever a reply is held")
    NEVER = "never", _("Only by the transfer button")


class ChatwootOptions(Options):
    base_url = Url(label=_("Chatwoot's address"), max_length=500, help_text=_("Such as https://chat.example.com."))
    account_id = forms.IntegerField(
        label=_("Account id"), min_value=1, help_text=_("The number after /accounts/ in Chatwoot's address bar.")
    )
    access_token = Secret(label=_("The bot's access token"))
    secret = Secret(label=_("The bot's webhook secret"), required=False)
    unsigned = forms.BooleanField(
        label=_("Accept unsigned webhooks"),
        required=False,
        help_text=_("For Chatwoot before 4.13, which signs nothing. The callback URL is then the only secret."),
    )
    hand_over = forms.ChoiceField(label=_("Hand over to staff"), choices=HandOver)
    team_id = forms.IntegerField(label=_("Team id"), min_value=1, required=False, help_text=_("Assigned on hand-over."))

    def clean_base_url(self) -> str:
        """People paste the address of the page that they are on."""
        return str(self.cleaned_data["base_url"]).partition("/app/accounts/")[0].rstrip("/")

    def clean(self) -> None:
        given = self.cleaned_data
        if not (given.get("unsigned") or self.secrets().get("secret") or self.has_error("secret")):
            self.add_error("secret", gettext("Enter it, or accept unsigned webhooks."))
        moved = self.stored and given.get("base_url") not in (None, self.initial.get("base_url"))
        if moved and given.get("access_token") == "":
            self.add_error("access_token", gettext("Enter it again: a saved token is never sent to a new address."))


@register
class Chatwoot(Adapter):
    kind = "chatwoot"
    label = _("Chatwoot")
    options = ChatwootOptions
    allow_list_by_default = False  # The bot gets only the inboxes that it is connected to.
    hand_over_warning = _(
        "The conversation opens for your staff in Chatwoot, and the agent drafts nothing more until it is resolved or "
        "marked pending there."
    )
    steps = (
        _("In Chatwoot, add a bot under Settings → Bots, with the callback URL as its webhook URL."),
        _("Copy the bot's access token and webhook secret here, and save."),
        _("Connect the bot to an inbox, under the inbox's Bot Configuration. Start with a test inbox."),
    )

    def receive(self, request: HttpRequest) -> HttpResponse:
        if not self.channel.settings["unsigned"]:
            self._verify(request)
        try:
            event = json.loads(request.body)
            if event["event"] == "message_created":
                self._message(event)
            elif (state := STATUS_EVENTS.get(event["event"])) and (route := self._route(event["id"])):
                route_move(route, state)
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            raise InvalidInput("This is not a Chatwoot event.") from None
        return HttpResponse()

    def _verify(self, request: HttpRequest) -> None:
        timestamp, key = request.headers.get("X-Chatwoot-Timestamp", ""), self.channel.secrets()["secret"]
        digest = hmac.new(key.encode(), f"{timestamp}.".encode() + request.body, hashlib.sha256).hexdigest()
        signed = hmac.compare_digest(
            f"sha256={digest}".encode(), request.headers.get("X-Chatwoot-Signature", "").encode()
        )
        if not (signed and timestamp.isdecimal() and abs(time.time() - int(timestamp)) <= TOLERANCE_SECONDS):
            raise Forged

    @transaction.atomic
    def _message(self, event: Event) -> None:
        account, conversation, sender = event["account"]["id"], event["conversation"], event.get("sender") or {}
        if account != self.channel.settings["account_id"]:
            raise InvalidInput("This channel is set up for another Chatwoot account.", code="wrong_account")
        if event.get("private"):
            return
        incoming, message_id, number = (
            event["message_type"] == "incoming",
            str(int(event["id"])),
            int(conversation["id"]),
        )
        contact = (incoming and sender) or (conversation.get("meta") or {}).get("sender") or {}
        chat = Chat(
            self.channel,
            id=f"{account}:{number}",
            contact=str(int(contact["id"])) if contact else f"conversation.{number}",
            address={"account": account, "conversation": number},
            name=contact.get("name") or "",
        )
        text, media = event.get("content") or "", [_media(one) for one in event.get("attachments") or ()]
        state = STATES.get(conversation["status"], Route.State.STAFF)
        if incoming:
            # Chatwoot reopens a resolved conversation for the bot, sometimes after it has described it.
            state = Route.State.BOT if state == Route.State.ENDED else state
            customer_wrote(chat, message_id, text, media=media, state=state)
        elif event["message_type"] == "outgoing" and not self._is_echo(number, message_id, text):
            text = " ".join([*(one.text for one in media), text]).strip()
            if text and sender.get("type") == "user":
                staff_wrote(chat, message_id, text, by=sender.get("name") or "Chatwoot", state=state)

    def _is_echo(self, number: int, message_id: str, text: str) -> bool:
        if route := self._route(number):
            return delivery_report_echo(
                conversation_id=route.conversation_id, text=storable(text), remote_id=message_id
            )
        return False

    def _route(self, number: int) -> Route | None:
        return route_find(self.channel, f"{self.channel.settings['account_id']}:{int(number)}")

    def send(self, delivery: Delivery) -> str:
        return self._write(delivery.conversation.route, delivery.message.text, private=False)

    def waiting(self, route: Route, item: Draft | Alert) -> None:
        note_queue(route=route, item=item)
        when = self.channel.settings["hand_over"]
        needed = isinstance(item, Alert) or item.requires_human
        if route.state != Route.State.STAFF and (when == HandOver.HELD or (when == HandOver.NEEDED and needed)):
            hand_over_queue(route=route)

    def note(self, route: Route, text: str) -> str:
        return self._write(route, text, private=True)

    def hand_over(self, route: Route) -> None:
        answer = json_object(successful(self._post(route.address, "toggle_status", status="open")))
        if (answer.get("payload") or {}).get("current_status") != "open":
            raise SendError(gettext_noop("Chatwoot did not open the conversation."), permanent=True)
        if team_id := self.channel.settings["team_id"]:
            successful(self._post(route.address, "assignments", team_id=team_id))

    def fetch(self, reference: str) -> net.Response:
        """The address is signed, and leads on to wherever Chatwoot keeps its files."""
        for _hop in range(MOST_REDIRECTS + 1):
            response = exchange("GET", reference, max_bytes=UPLOAD_BYTES, timeout=60)
            if not response.has_redirect_location:
                break
            reference = urljoin(reference, response.headers["Location"])
        return successful(response)

    def test(self) -> str:
        # A bot's token can read nothing, so this writes to a conversation that can't exist.
        nowhere = {"account": self.channel.settings["account_id"], "conversation": 0}
        response = self._post(nowhere, "messages", content="test", message_type="outgoing", private=True)
        json_object(response if response.status_code == 404 else successful(response))
        return gettext("Chatwoot answered, and did not refuse the access token.")

    def _write(self, route: Route, text: str, *, private: bool) -> str:
        response = self._post(route.address, "messages", content=text, message_type="outgoing", private=private)
        return str(json_object(successful(response)).get("id", ""))[:100]

    def _post(self, address: Event, action: str, **body: Any) -> net.Response:
        path = f"api/v1/accounts/{address['account']}/conversations/{address['conversation']}/{action}"
        headers = {"api_access_token": self.channel.secrets()["access_token"], "Accept": "application/json"}
        return exchange("POST", f"{self.channel.settings['base_url']}/{path}", json=body, headers=headers)


def _media(attachment: Event) -> Media:
    kind = str(attachment.get("file_type") or "file")
    if kind in MEDIA_KINDS:
        return Media(MEDIA_KINDS[kind], attachment.get("data_url") or "")
    return Media(kind, caption=attachment.get("fallback_title") or "")
