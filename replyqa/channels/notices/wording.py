"""What people read in an alert or a private note."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from replyqa.channels.links import review_url
from replyqa.conversations.models import Alert
from replyqa.delivery.errors import explained
from replyqa.delivery.models import Notice
from replyqa.review.models import Draft, HoldReason


def alert_text(notice: Notice) -> tuple[str, str]:
    """A title and a body. Neither has the customer's words, name or id, as erasure can't reach an inbox."""
    data = notice.data
    if "hold_reason" in data:
        lines = [str(HoldReason(data["hold_reason"]).label)]
    elif "alert_kind" in data:
        lines = [str(Alert.Kind(data["alert_kind"]).label)]
    else:
        lines = [explained(data["cause"], data["detail"])]
    if "due_at" in data:
        due_at = datetime.fromisoformat(data["due_at"]).astimezone(ZoneInfo(notice.agent.time_zone))
        lines.append(_("Deadline: %s") % f"{due_at:%Y-%m-%d %H:%M} ({notice.agent.time_zone})")
    title = " ".join(f"[ReplyQA] {notice.agent.name}: {notice.get_kind_display()}".split())
    return title, "\n".join([*lines, data["url"]])


def note_text(item: Draft | Alert) -> str:
    if isinstance(item, Alert):
        return "\n\n".join([_("ReplyQA needs a person here: %s") % item.get_kind_display(), review_url(item)])
    heading = _("ReplyQA held this reply, and the customer has not seen it: %s") % item.get_hold_reason_display()
    quoted = "\n".join(f"> {line}" for line in item.text.splitlines())
    return "\n\n".join(filter(None, [heading, quoted, review_url(item)]))
