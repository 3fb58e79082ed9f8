"""WeCom's error codes, and what each means for the next attempt."""

import re
from typing import Any

from django.utils.translation import gettext_noop

from replyqa.delivery.errors import SendError

BUSY, TOO_OFTEN, TOO_MANY_AT_ONCE, UNTRUSTED_IP = -1, 45009, 45033, 60020
STALE_ACCESS_TOKEN = (40014, 42001)
BAD_CREDENTIALS = (40001, 40091, 40013)
STALE_SYNC_TOKEN, CONVERSATION_ENDED = 95007, 95013

TOO_MANY = gettext_noop("WeCom allows five messages after each of the customer's, and they are used up.")
TOO_LATE = gettext_noop("WeCom allows no message later than 48 hours after the customer's last.")
ENDED = gettext_noop("The chat has ended in WeCom. Nothing can be sent until the customer writes again.")
UNVERIFIED = gettext_noop("The company is not verified with WeCom, and has reached its limit of customers.")
BAD_SECRET = gettext_noop("WeCom refused the application's secret.")
BAD_ACCOUNT = gettext_noop("WeCom doesn't know this service account.")
NO_RECIPIENT = gettext_noop("WeCom doesn't know a recipient, or the application is not visible to them.")

CAUSES = {
    BUSY: gettext_noop("WeCom is busy."),
    40001: BAD_SECRET,
    40091: BAD_SECRET,
    40013: gettext_noop("WeCom doesn't know this CorpID."),
    TOO_OFTEN: gettext_noop("WeCom's rate limit was reached."),
    TOO_MANY_AT_ONCE: gettext_noop("WeCom's rate limit was reached."),
    48002: gettext_noop("The application has no permission for this WeCom API."),
    48007: gettext_noop("The service account is not under this application's API management."),
    UNTRUSTED_IP: gettext_noop("This server's address is not among the application's trusted IPs (企业可信IP)."),
    81013: NO_RECIPIENT,
    95000: BAD_ACCOUNT,
    95001: TOO_MANY,
    95002: TOO_LATE,
    95003: UNVERIFIED,
    95004: BAD_ACCOUNT,
    CONVERSATION_ENDED: ENDED,
    95014: gettext_noop("That member doesn't serve this account in WeCom."),
    95016: gettext_noop("WeCom doesn't allow a transfer from the chat's present state."),
    95018: gettext_noop("The chat is with staff in WeCom, or has ended, so nothing can be sent from here."),
    95019: gettext_noop("That member is not taking chats at the moment."),
}
LATE_CAUSES = {
    1: gettext_noop("The service account was deleted."),
    2: gettext_noop("The application is switched off in WeCom."),
    4: TOO_LATE,
    5: ENDED,
    6: TOO_MANY,
    8: UNVERIFIED,
    10: gettext_noop("The customer refuses messages from this account."),
    11: gettext_noop("No member of the company has signed in to the WeCom app yet."),
    12: gettext_noop("WeCom bars this type of message."),
}


class WeComError(SendError):
    def __init__(self, code: int, message: str = "") -> None:
        # WeCom's own message can quote the request. Only the address that it saw is worth passing on.
        seen_from = re.search(r"from ip: ([0-9a-f.:]+)", message) if code == UNTRUSTED_IP else None
        super().__init__(
            CAUSES.get(code, gettext_noop("WeCom refused the request.")),
            f"WeCom {code}, {seen_from[1]}" if seen_from else f"WeCom {code}",
            permanent=code not in (BUSY, TOO_OFTEN, TOO_MANY_AT_ONCE, *STALE_ACCESS_TOKEN),
            retry_after=60 if code == TOO_OFTEN else 0,
            most_attempts=4 if code == BUSY else None,
        )
        self.code = code


def late_failure(fail_type: Any) -> SendError:
    cause = LATE_CAUSES.get(fail_type, gettext_noop("WeCom accepted the message, and then could not deliver it."))
    return SendError(cause, f"WeCom fail_type {fail_type}", permanent=True)
