"""Which words the extractor may see. Everything that it is told of a conversation is chosen here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from replyqa.conversations.models import Contact, Conversation, Message
from replyqa.core.prepared import prepared
from replyqa.memory.models import Summary
from safety.verdict import STOPPING_ACTIONS, Category, MemoryPolicy

MESSAGES_READ = 200
BATCH_MESSAGES, BATCH_CHARACTERS = 20, 8000


@dataclass(frozen=True)
class Line:
    message: Message
    withheld: bool = False  # A reply whose words may repeat what must not be remembered.


@dataclass
class Batch:
    """The next messages of one contact under one policy, with the replies around them."""

    read_up_to: int
    strictest_policy: MemoryPolicy
    sender: Contact | None = None
    policy: MemoryPolicy = MemoryPolicy.NONE
    lines: list[Line] = field(default_factory=list)
    more: bool = False

    @property
    def said(self) -> list[Message]:
        """The customer's messages, which are all that a quote may come from."""
        return [line.message for line in self.lines if line.message.role == "user"]


def batch_next(conversation: Conversation, summary: Summary) -> Batch:
    batch = Batch(summary.read_up_to, MemoryPolicy(summary.strictest_policy))
    unread = _unread(conversation, summary.read_up_to)
    batch.more = len(unread) == MESSAGES_READ
    # Each reply, with the strictest policy of all that its writer had read. The last one read may be the question
    # that the first unread message answers.
    replies = [(reply, batch.strictest_policy) for reply in _reply(summary.read_up_to)]
    for message, policy in _with_policies(unread):
        if message.role == "assistant":
            replies.append((message, batch.strictest_policy))
        elif policy is not MemoryPolicy.NONE:
            if not _has_room(batch, message, policy):
                batch.more = True
                break
            batch.sender, batch.policy = message.sender, policy
            batch.lines += [*_lines(replies[-2:], conversation, policy), Line(message)]
            replies = []
        batch.strictest_policy = max(batch.strictest_policy, policy, key=lambda one: one.rank)
        batch.read_up_to = message.pk
    if batch.policy is MemoryPolicy.FULL:
        batch.lines += _lines(replies[:2], conversation, batch.policy)
    return batch


def _unread(conversation: Conversation, read_up_to: int) -> list[Message]:
    """Up to the last reply, and short of any message that is still being judged."""
    unread: list[Any] = _answered(conversation.pk, read_up_to)
    # History that a bot brought has no turn, and no verdict will ever come for it.
    waiting = (index for index, message in enumerate(unread) if message.turn_key and not message.assessment)
    return unread[: next(waiting, None)]


@prepared
def _answered(conversation_id: int, after: int) -> QuerySet[Message]:
    messages = Message.objects.filter(conversation=conversation_id)
    later_replies = messages.exclude(author=Message.Author.CUSTOMER).filter(pk__gte=OuterRef("pk"))
    answered = messages.filter(Exists(later_replies), pk__gt=after).annotate(turn_key=F("turn"))
    return answered.select_related("assessment", "sender__provider").order_by("pk")[:MESSAGES_READ]


@prepared
def _reply(message_id: int) -> QuerySet[Message]:
    return Message.objects.filter(pk=message_id).exclude(author=Message.Author.CUSTOMER)


def _with_policies(messages: Sequence[Message]) -> Iterator[tuple[Message, MemoryPolicy]]:
    for role, run in groupby(messages, key=lambda message: message.role):
        burst = list(run)
        # "I bought the pills" is harmless alone, and not once the next line has said what they are for.
        is_grave = any(map(_is_grave, burst))
        for message in burst:
            if role == "assistant":
                yield message, MemoryPolicy.FULL
            elif is_grave or message.assessment is None or message.sender is None:
                yield message, MemoryPolicy.NONE
            else:
                yield message, MemoryPolicy(message.assessment.memory_policy)


def _is_grave(message: Message) -> bool:
    judged = message.assessment
    return judged is not None and (judged.category == Category.SELF_HARM or judged.boundary_action in STOPPING_ACTIONS)


def _has_room(batch: Batch, message: Message, policy: MemoryPolicy) -> bool:
    said = batch.said
    fits = len(said) < BATCH_MESSAGES and sum(len(one.text) for one in [*said, message]) <= BATCH_CHARACTERS
    return not said or (fits and (batch.sender, batch.policy) == (message.sender, policy))


def _lines(
    replies: Sequence[tuple[Message, MemoryPolicy]], conversation: Conversation, policy: MemoryPolicy
) -> list[Line]:
    """A reply can echo any earlier message, or an earlier echo. So one stricter turn withholds all that follow."""
    if conversation.is_group:  # Its replies are about other people too.
        return []
    return [
        Line(reply, withheld=after.rank > policy.rank)
        for reply, after in replies
        if not reply.withdrawn and reply.author != Message.Author.FIXED
    ]
