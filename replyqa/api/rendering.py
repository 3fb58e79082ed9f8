from collections.abc import Mapping
from typing import Any

from rest_framework.renderers import JSONRenderer

from replyqa.agents.models import ApiKey
from safety import deidentify

# A client must be able to follow these.
ADDRESSES = ("next", "previous")


class MaskingRenderer(JSONRenderer):
    """An analyst's key gets identifiers blotted out. It is done here so that no route can forget it."""

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        key = getattr((renderer_context or {}).get("request"), "_auth", None)
        if isinstance(key, ApiKey) and key.role == ApiKey.Role.ANALYST and isinstance(data, Mapping):
            kept = {name: data[name] for name in ADDRESSES if name in data}
            data = deidentify.masked(data, deidentify.blot) | kept
        return bytes(super().render(data, accepted_media_type, renderer_context))
