"""What 微信客服 and application messages have in common: the callback, the length limit and media."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext

from replyqa import net
from replyqa.channels.adapter import Adapter, Forged
from replyqa.channels.models import Attachment
from replyqa.channels.wecom.client import TEXT_BYTES, WeCom
from replyqa.channels.wecom.envelope import Envelope
from replyqa.conversations.models import Conversation
from replyqa.delivery.errors import BoundaryRefused

MEDIA_KINDS: dict[str, str] = {
    "image": Attachment.Kind.PICTURE,
    "voice": Attachment.Kind.VOICE,
    "video": Attachment.Kind.VIDEO,
    "file": Attachment.Kind.FILE,
}


class WeComAdapter(Adapter):
    most_bytes = TEXT_BYTES

    @cached_property
    def api(self) -> WeCom:
        return WeCom(self.channel)

    def receive(self, request: HttpRequest) -> HttpResponse:
        if request.method == "GET":
            # Base64 has no spaces: these are plus signs that a proxy decoded.
            echo = self._open(request, request.GET.get("echostr", "").replace(" ", "+"))
            return HttpResponse(echo, content_type="text/plain")
        self.store(_fields(self._open(request, _fields(request.body).get("Encrypt", ""))))
        return HttpResponse()

    @abstractmethod
    def store(self, fields: Mapping[str, str]) -> None:
        """Act on a callback's decrypted XML."""

    def refusal(self, conversation: Conversation, text: str) -> BoundaryRefused | None:
        size = len(text.encode())
        if size > TEXT_BYTES:
            problem = gettext("WeCom takes %(most)d bytes, about 680 Chinese characters. This text has %(size)d.")
            return BoundaryRefused("length", problem % {"most": TEXT_BYTES, "size": size})
        return None

    def fetch(self, reference: str) -> net.Response:
        return self.api.download(reference)

    def _open(self, request: HttpRequest, ciphertext: str) -> bytes:
        secrets, query = self.channel.secrets(), request.GET
        return Envelope(secrets["token"], secrets["aes_key"], self.channel.settings["corp_id"]).open(
            ciphertext,
            signature=query.get("msg_signature", ""),
            timestamp=query.get("timestamp", ""),
            nonce=query.get("nonce", ""),
        )


def caption_of(details: Mapping[str, Any], *names: str) -> str:
    return " ".join(str(details[name]) for name in names if details.get(name))


def _fields(xml: bytes) -> dict[str, str]:
    # A customer can type control characters, which XML forbids and WeCom passes on.
    xml = xml.translate(None, bytes(set(range(32)) - set(b"\t\n\r")))
    try:
        return {child.tag: child.text or "" for child in ElementTree.fromstring(xml, forbid_dtd=True)}
    except (ParseError, ValueError, LookupError):
        raise Forged from None
