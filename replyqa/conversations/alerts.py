"""Calling a person to a conversation."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.conversations.models import Alert, Message, Priority
from replyqa.conversations.services import conversation_lock, text_required
from replyqa.core.errors import Conflict
from replyqa.core.signals import News, announced

ALERT_CLOSED = action("alert.closed", _("Closed an alert"))

PRIORITIES: dict[str, Priority] = {
    Alert.Kind.CRISIS: Priority.CRISIS,
    Alert.Kind.CRISIS_VOTE: Priority.CRISIS,
    Alert.Kind.FILTERED: Priority.CRISIS,
    Alert.Kind.WATCH_PHRASE: Priority.CRISIS,
    Alert.Kind.SELF_HARM: Priority.HIGH,
    Alert.Kind.REPEATED_CAUTION: Priority.HIGH,
    Alert.Kind.HANDOFF: Priority.HIGH,
    Alert.Kind.ACTION_UNKNOWN: Priority.HIGH,
    Alert.Kind.UNREADABLE: Priority.NORMAL,
    Alert.Kind.CUSTOMER_WAITING: Priority.NORMAL,
}


def alert_raise(*, message: Message, kind: str) -> Alert | None:
    """Call with the conversation locked. An open alert of the same kind keeps its place and moves to this message."""
    conversation = message.conversation
    if conversation.is_playground:
        return None
    priority = PRIORITIES[kind]
    alert, created = conversation.alerts.update_or_create(
        kind=kind,
        status=Alert.Status.OPEN,
        defaults={"message": message},
        create_defaults={
            "message": message,
            "agent_id": conversation.agent_id,
            "priority": priority,
            "due_at": priority.deadline(),
        },
    )
    if created:
        news = News.CRISIS if priority == Priority.CRISIS else News.ALERT
        announced.send(news, conversation=conversation, subject=alert)
    return alert


@transaction.atomic
def alert_close(*, alert: Alert, note: str, actor: Actor) -> None:
    """Close the alert as the reviewer saw it. One about a person's safety needs a note of what was done."""
    if note or alert.needs_note:
        note = text_required(note, field="note")
    conversation_lock(alert.conversation_id)
    as_seen = Alert.objects.filter(pk=alert.pk, status=Alert.Status.OPEN, message_id=alert.message_id)
    if not as_seen.update(
        status=Alert.Status.CLOSED, decided_by=actor.name, decided_at=timezone.now(), decision_note=note
    ):
        raise Conflict("stale_alert", gettext("This alert was closed or raised again after you opened it."))
    event_record(ALERT_CLOSED, actor=actor, target=alert, agent_key=alert.agent_id, kind=alert.kind)
