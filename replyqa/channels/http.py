"""HTTP for adapters: whatever goes wrong becomes a `SendError` that says what may follow."""

from typing import Any

from django.utils import timezone
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext_noop

from replyqa import net
from replyqa.delivery.errors import SendError

TIMEOUT_SECONDS = 15
NOT_NOW = (408, 425, 429, 503)


def exchange(method: str, url: str, *, timeout: float = TIMEOUT_SECONDS, **options: Any) -> net.Response:
    """The response, whatever its status. Options are those of `net.request`."""
    try:
        return net.request(method, url, timeout=timeout, **options)
    except net.NetError as error:
        raise SendError(
            gettext_noop("No usable answer came."),
            str(error),
            permanent=error.permanent,
            may_have_arrived=error.may_have_arrived,
        ) from None


def successful(response: net.Response) -> net.Response:
    status = response.status_code
    detail = f"HTTP {status}"
    if response.is_success:
        return response
    if status in NOT_NOW or status >= 500:
        raise SendError(
            gettext_noop("The service is busy or failing."),
            detail,
            may_have_arrived=status not in NOT_NOW,  # A server, or the proxy before it, can fail after the work.
            retry_after=_retry_after(response.headers.get("Retry-After", "")),
        )
    if status < 400:
        raise SendError(gettext_noop("The address redirects. Enter the one that it leads to."), detail, permanent=True)
    if status in (401, 403):
        raise SendError(gettext_noop("The service refused the credentials."), detail, permanent=True)
    raise SendError(gettext_noop("The service refused the request."), detail, permanent=True)


def json_object(response: net.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict):
        cause = gettext_noop("The answer was not the service's own. Check the address.")
        raise SendError(cause, f"HTTP {response.status_code}", may_have_arrived=True)
    return body


def _retry_after(header: str) -> float:
    if header.isdecimal():
        return float(header)
    moment = parse_http_date_safe(header)
    return moment - timezone.now().timestamp() if moment else 0
