"""A WeCom self-built application, which the company's own members write to."""

from collections.abc import Mapping

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from replyqa.channels.adapter import Forged, register
from replyqa.channels.inbound import Chat, Media, customer_wrote
from replyqa.channels.wecom.base import MEDIA_KINDS, WeComAdapter, caption_of
from replyqa.channels.wecom.options import CallbackOptions, agent_id_field
from replyqa.delivery.models import Delivery


class AppOptions(CallbackOptions):
    agent_id = agent_id_field()
    field_order = ["corp_id", "agent_id"]


@register
class WeComApp(WeComAdapter):
    kind = "wecom_app"
    label = _("WeCom application (自建应用)")
    options = AppOptions
    steps = (
        _("In WeCom's console, make a self-built application (应用管理 → 自建), visible to those it will answer."),
        _("Under its 接收消息 → 设置API接收, paste the callback URL and generate the Token and EncodingAESKey."),
        _("Save here first, and then in WeCom, which checks the URL at once."),
        _("Add this server's outgoing address to the application's 企业可信IP."),
    )

    def store(self, fields: Mapping[str, str]) -> None:
        member, kind = fields.get("FromUserName"), fields.get("MsgType", "")
        if kind == "event" or not member or not fields.get("MsgId"):
            return
        if fields.get("AgentID") != str(self.channel.settings["agent_id"]):
            raise Forged
        chat = Chat(self.channel, id=member, contact=member, address={"member": member})
        if kind == "text":
            customer_wrote(chat, fields["MsgId"], fields.get("Content", ""))
        elif kind in MEDIA_KINDS:
            customer_wrote(chat, fields["MsgId"], media=[Media(MEDIA_KINDS[kind], fields.get("MediaId", ""))])
        else:
            caption = caption_of(fields, "Title", "Description", "Url", "Label")
            customer_wrote(chat, fields["MsgId"], media=[Media(kind, caption=caption)])

    def send(self, delivery: Delivery) -> str:
        return self.api.message_send([delivery.conversation.route.address["member"]], delivery.message.text)

    def test(self) -> str:
        self.api.refusal_forget()
        name = str(self.api.get("agent/get", agentid=self.channel.settings["agent_id"]).get("name", ""))
        return gettext("WeCom accepted the secret and this server's address. The application is “%s”.") % name
