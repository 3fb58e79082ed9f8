"""The channel of bots that call the API. They collect their outbox, or have it pushed to a webhook."""

from functools import cached_property

from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from replyqa.channels.adapter import Adapter, register
from replyqa.channels.options import Url
from replyqa.channels.webhooks import Gone, WebhookOptions, webhook_post, webhook_stop, webhook_test
from replyqa.delivery.errors import SendError
from replyqa.delivery.models import Channel, Delivery
from replyqa.delivery.senders import Repeats


class ApiOptions(WebhookOptions):
    url = Url(
        label=_("Webhook URL"),
        max_length=500,
        required=False,
        help_text=_("Replies that are approved or written later are posted here. Empty leaves them in the outbox."),
    )


@register
class Api(Adapter):
    kind = Channel.API
    label = _("API")
    options = ApiOptions
    repeats = Repeats.DROPPED
    allow_list_by_default = False

    @cached_property
    def hook(self) -> Channel | None:
        """Whose webhook gets the replies. An agent that an app made uses the app's, unless it has its own."""
        channel: Channel | None = self.channel
        if not self.channel.settings.get("url") and (parent_id := self.channel.agent.parent_id):
            channel = Channel.objects.filter(agent=parent_id, kind=Channel.API).first()
        return channel if channel and channel.settings.get("url") else None

    @property
    def pushes(self) -> bool:
        return self.hook is not None

    def send(self, delivery: Delivery) -> str:
        assert self.hook
        data = {
            "id": str(delivery.uid),
            "agent": delivery.agent.slug,
            "conversation": delivery.conversation.external_id,
            "text": delivery.message.text,
            "author": delivery.message.author,
            "purpose": delivery.purpose,
        }
        try:
            webhook_post(self.hook, id=delivery.uid, type="reply.ready", at=delivery.created_at, data=data)
        except Gone as gone:
            webhook_stop(self.hook, gone, settings={})
            raise
        return ""

    def test(self) -> str:
        if self.hook is None:
            raise SendError(gettext_noop("There is no webhook to test. The bot collects its replies from the outbox."))
        return webhook_test(self.hook)
