"""微信客服: WeChat users writing to a company's service accounts."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from django import forms
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from replyqa.channels.adapter import Limit, register
from replyqa.channels.wecom import errors
from replyqa.channels.wecom.base import WeComAdapter
from replyqa.channels.wecom.options import CallbackOptions, validate_member
from replyqa.channels.wecom.sync import QUEUED, WITH_STAFF, msgid_of, service_state, sync_request
from replyqa.conversations.models import Conversation, Message
from replyqa.delivery.errors import BoundaryRefused, SendError
from replyqa.delivery.models import Delivery, Route
from replyqa.delivery.senders import Repeats

WINDOW, MESSAGES_A_WINDOW = timedelta(hours=48), 5


class KfOptions(CallbackOptions):
    servicer = forms.CharField(
        label=_("Transfer to"),
        required=False,
        validators=[validate_member],
        help_text=_("A member's user id. Empty transfers to the queue."),
    )
    repeat_errcode = forms.IntegerField(
        label=_("Error code for a repeated msgid"),
        required=False,
        help_text=_("Optional. Once you have seen it (95033 is reported), it counts as delivered after a lost answer."),
    )


@register
class WeComKf(WeComAdapter):
    kind = "wecom_kf"
    label = _("WeCom customer service (微信客服)")
    options = KfOptions
    repeats = Repeats.REFUSED
    hand_over_warning = _(
        "After a transfer, nothing can be sent to this customer from ReplyQA, not even a waiting draft or a crisis "
        "reply, until staff end the chat in WeCom. It can't be undone from here. Send what you need to first."
    )
    steps = (
        _("In WeCom's console, make a self-built application (应用管理 → 自建)."),
        _("Under its 接收消息 → 设置API接收, paste the callback URL and generate the Token and EncodingAESKey."),
        _("Save here first, and then in WeCom, which checks the URL at once."),
        _("Add this server's outgoing address to the application's 企业可信IP."),
        _("Under 微信客服, add the application to 可调用接口的应用, and put the service account under API management."),
        _("Write to the account from your own WeChat, and allow yourself below."),
    )

    def store(self, fields: Mapping[str, str]) -> None:
        if fields.get("Event") == "kf_msg_or_event" and fields.get("OpenKfId"):
            sync_request(channel=self.channel, open_kfid=fields["OpenKfId"], token=fields.get("Token", ""))

    def send(self, delivery: Delivery) -> str:
        address, msgid = delivery.conversation.route.address, msgid_of(delivery)
        try:
            self.api.post(
                "kf/send_msg",
                open_kfid=address["open_kfid"],
                touser=address["external_userid"],
                msgid=msgid,
                msgtype="text",
                text={"content": delivery.message.text},
            )
        except errors.WeComError as error:
            if error.code != self.channel.settings.get("repeat_errcode"):
                raise
        return msgid

    def refusal(self, conversation: Conversation, text: str) -> BoundaryRefused | None:
        route = Route.objects.get(conversation=conversation)
        if closed := _closed(route):
            return BoundaryRefused("chat_closed", closed)
        if _window_end(route) <= timezone.now():
            return BoundaryRefused("window", gettext(errors.TOO_LATE))
        if not _messages_left(route):
            return BoundaryRefused("message_count", gettext(errors.TOO_MANY))
        return super().refusal(conversation, text)

    def limits(self, route: Route) -> list[Limit]:
        if closed := _closed(route):
            return [Limit(closed, reached=True)]
        if _window_end(route) <= timezone.now():
            return [Limit(gettext(errors.TOO_LATE), reached=True)]
        left, until = _messages_left(route), date_format(timezone.localtime(_window_end(route)), "DATETIME_FORMAT")
        return [
            Limit(gettext("%d of 5 messages left until the customer writes again") % left, reached=not left),
            Limit(gettext("The 48-hour window closes: %s") % until),
        ]

    def hand_over(self, route: Route) -> None:
        if service_state(self.api, route.address) not in (QUEUED, WITH_STAFF):
            servicer = self.channel.settings.get("servicer")
            target = (
                {"service_state": WITH_STAFF, "servicer_userid": servicer} if servicer else {"service_state": QUEUED}
            )
            self.api.post("kf/service_state/trans", **route.address, **target)

    def test(self) -> str:
        self.api.refusal_forget()
        accounts = self.api.post("kf/account/list", offset=0, limit=100).get("account_list", [])
        names = [account.get("name", "") for account in accounts if account.get("manage_privilege", True)]
        if not names:
            raise SendError(gettext_noop("No service account is under this application's API management."))
        return gettext("WeCom accepted the secret and this server's address. Service accounts: %s.") % ", ".join(names)


def _closed(route: Route) -> str:
    if route.state == Route.State.STAFF:
        return gettext("The chat was transferred to staff in WeCom, so nothing can be sent from here.")
    return gettext(errors.ENDED) if route.state == Route.State.ENDED else ""


def _window_end(route: Route) -> datetime:
    return route.customer_wrote_at + WINDOW if route.customer_wrote_at else route.conversation.created_at


def _messages_left(route: Route) -> int:
    """Unused messages are not carried over, and those still on their way are counted."""
    conversation = route.conversation
    last = conversation.messages.filter(author=Message.Author.CUSTOMER).order_by("pk").last()
    since = last.created_at if last else conversation.created_at
    used = conversation.deliveries.filter(
        Q(status=Delivery.Status.PENDING)
        | Q(status=Delivery.Status.DELIVERED, delivered_at__gte=since)
        | Q(status=Delivery.Status.UNKNOWN, created_at__gte=since)
    )
    return max(MESSAGES_A_WINDOW - used.count(), 0)
