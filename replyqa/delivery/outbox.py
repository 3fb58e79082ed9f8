"""The one way out. Every text that reaches a customer is put here first, with its conversation locked."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Case, Exists, OuterRef, QuerySet, When
from django.utils import timezone
from django.utils.translation import gettext as _

from audit import gate
from audit.models import Event, QualityAudit
from replyqa.agents.models import Agent
from replyqa.agents.selectors import agent_fixed_reply, agent_policy
from replyqa.conversations.models import Conversation, Message
from replyqa.conversations.services import message_add
from replyqa.core.errors import ServiceError
from replyqa.core.jobs import job_enqueue
from replyqa.delivery.boundaries import BoundaryRefused, boundary_refusal, channel_of
from replyqa.delivery.models import Channel, Delivery
from replyqa.delivery.senders import sender_of

PUSH_JOB = "delivery.push"


class GateRefused(ServiceError):
    def __init__(self, case: Mapping[str, Any], verdict: gate.Verdict) -> None:
        problem = _("The gate holds this reply. Edit it, or override with a reason.")
        super().__init__("quality_gate_failed", problem, details=verdict.as_dict())
        self.case = case
        self.verdict = verdict


def outbox_put(
    *,
    conversation: Conversation,
    text: str,
    author: str,
    purpose: str,
    in_reply_to: Message | None = None,
    audit: QualityAudit | None = None,
    override: Event | None = None,
    inline: bool = False,
    request_key: str = "",
    channel: Channel | None = None,
) -> Delivery:
    """Send `text`, or raise GateRefused or BoundaryRefused having written nothing.

    An agent's text is gated again on the case in `audit`, unless `override` is the record of a reviewer overriding it.
    `inline` says that the caller hands the text over itself, so it is never listed for collection.
    `channel` is the conversation's, from a caller who has read it under the same lock.
    """
    agent = conversation.agent
    if agent.mode == Agent.Mode.SHADOW:
        raise BoundaryRefused("shadow", _("This agent is in shadow mode, where nothing is sent."))
    if author == Message.Author.AGENT and override is None:
        if audit is None:
            raise ValueError("An agent's text can't be sent without the case that it was gated on.")
        case = {**audit.case, "reply": text}
        verdict = gate.verify(case, agent_policy(agent))
        if not verdict.passed:
            raise GateRefused(case, verdict)
    channel = channel or channel_of(conversation)
    if refusal := boundary_refusal(conversation, text, channel):
        raise refusal
    if author != Message.Author.PERSON and purpose != Delivery.Purpose.CRISIS:
        text = _with_disclosure(conversation, channel, text)
    inline = inline or conversation.is_playground
    if not inline and sender_of(channel).pushes:
        job_enqueue(PUSH_JOB, conversation.pk)
    return Delivery.objects.create(
        agent=agent,
        conversation=conversation,
        channel=channel,
        message=message_add(conversation=conversation, author=author, text=text),
        in_reply_to=in_reply_to,
        purpose=purpose,
        request_key=request_key,
        audit=audit,
        overridden=override is not None,
        inline=inline,
        status=Delivery.Status.DELIVERED if inline else Delivery.Status.PENDING,
        delivered_at=timezone.now() if inline else None,
    )


def _with_disclosure(conversation: Conversation, channel: Channel, text: str) -> str:
    """Lead with "you are talking to an AI" when that is due. If it doesn't fit, it waits for the next reply."""
    interval, now = timedelta(minutes=conversation.agent.disclosure_minutes), timezone.now()
    if not interval or (conversation.disclosed_at and now - conversation.disclosed_at < interval):
        return text
    disclosed = f"{agent_fixed_reply(conversation.agent, 'disclosure', conversation.language)}\n\n{text}"
    if boundary_refusal(conversation, disclosed, channel):
        return text
    conversation.disclosed_at = now
    conversation.save(update_fields=["disclosed_at"])
    return disclosed


def disclosure_reset(*, conversation_id: int, withdrawn: Sequence[int]) -> None:
    """These messages never arrived. If one may have carried the disclosure, the next reply carries it again."""
    since = Message.objects.filter(pk__in=withdrawn, created_at__gte=OuterRef("disclosed_at"))
    Conversation.objects.filter(Exists(since), pk=conversation_id).update(disclosed_at=None)


def outbox_waiting(agents: QuerySet[Agent]) -> QuerySet[Delivery]:
    """What bots have yet to collect."""
    waiting = Delivery.objects.filter(agent__in=agents, status=Delivery.Status.PENDING, channel__kind=Channel.API)
    return in_sending_order(waiting).select_related("agent", "conversation", "message")


def in_sending_order(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """Crisis replies first, then in the order written."""
    return deliveries.order_by(Case(When(purpose=Delivery.Purpose.CRISIS, then=0), default=1), "pk")


@transaction.atomic
def outbox_acknowledge(*, delivery: Delivery, inline: bool = False) -> None:
    """The bot has shown it. That holds even if it was withdrawn after the bot had collected it."""
    undelivered = Delivery.objects.filter(pk=delivery.pk).exclude(status=Delivery.Status.DELIVERED)
    if undelivered.update(status=Delivery.Status.DELIVERED, delivered_at=timezone.now(), inline=inline):
        Message.objects.filter(pk=delivery.message_id, withdrawn=True).update(withdrawn=False)


def outbox_void(*, conversation: Conversation) -> None:
    """Withdraw the conversation's undelivered automatic text. What a person wrote, and a crisis reply, still go.

    That takes in what failed, or a retry would send it after the crisis. An attempt under way is not tried again.
    """
    unsent = (
        conversation.deliveries.filter(status__in=(Delivery.Status.PENDING, *Delivery.STUCK))
        .exclude(message__author=Message.Author.PERSON)
        .exclude(purpose=Delivery.Purpose.CRISIS)
    )
    message_ids = list(unsent.values_list("message_id", flat=True))
    conversation.deliveries.filter(message__in=message_ids).update(status=Delivery.Status.VOIDED)
    conversation.messages.filter(pk__in=message_ids).update(withdrawn=True)
    disclosure_reset(conversation_id=conversation.pk, withdrawn=message_ids)
