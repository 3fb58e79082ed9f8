"""The one guarded HTTP client. Everything that leaves the process goes through `request`."""

from httpx2 import Response

from replyqa.net.client import request
from replyqa.net.errors import Cancelled, NetError

__all__ = ["Cancelled", "NetError", "Response", "request"]
