"""Trying to send something, and what follows from the result. The same rules hold for deliveries and notices."""

import logging
import random
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext_noop

from replyqa.core.db import connection_release
from replyqa.core.sealing import UnreadableSecret
from replyqa.delivery.errors import SendError, secrets_unreadable
from replyqa.delivery.models import Attempt, Delivery, Notice, Sendable
from replyqa.delivery.senders import Repeats

logger = logging.getLogger(__name__)

Item = Delivery | Notice
Result = str | SendError  # The service's id for what it accepted, or why it didn't.

BACKOFF_SECONDS = (2, 5, 15, 60, 300, 900, 3600, 7200)
LONGEST_RETRY_AFTER_SECONDS = 24 * 3600


def attempt_begin(item: Item) -> Attempt:
    """Commit this before sending."""
    return item.attempts.create(round=item.round)


def attempt_make(send: Callable[[], str]) -> Result:
    """Call with no transaction open."""
    connection_release()
    try:
        return send()
    except SendError as error:
        return error
    except UnreadableSecret:
        return secrets_unreadable()
    except Exception as error:
        logger.exception("An adapter raised")
        return SendError(gettext_noop("ReplyQA failed while sending."), type(error).__name__, may_have_arrived=True)


def interruption() -> SendError:
    """The result of an attempt that a job finds still open. It holds the only lease, so that worker is gone."""
    return SendError(gettext_noop("The worker stopped while sending."), may_have_arrived=True)


def attempt_end(item: Item, attempt: Attempt, result: Result, repeats: Repeats) -> bool:
    """Record the result on the attempt and on the item, which the caller has locked. True if its status changed."""
    before = item.status
    attempt.finished_at = timezone.now()
    if isinstance(result, SendError):
        attempt.outcome = Attempt.Outcome.UNKNOWN if result.may_have_arrived else Attempt.Outcome.FAILED
        attempt.cause, attempt.detail = result.cause, result.detail
    else:
        attempt.outcome = Attempt.Outcome.ACCEPTED
    attempt.save()
    if attempt.round != item.round:
        return False
    if isinstance(result, SendError):
        if before == Sendable.Status.PENDING:
            _failed(item, result, repeats)
    elif before != Sendable.Status.FAILED:  # A report of failure can overtake the answer that accepted the message.
        item.status, item.delivered_at, item.remote_id = Sendable.Status.DELIVERED, attempt.finished_at, result
        item.retry_at, item.cause, item.detail = None, "", ""
    item.save()
    return item.status != before


def _failed(item: Item, error: SendError, repeats: Repeats) -> None:
    outcomes = list(item.attempts.filter(round=item.round).values_list("outcome", flat=True))
    in_doubt = Attempt.Outcome.UNKNOWN in outcomes
    spent = len(outcomes) >= (error.most_attempts or len(BACKOFF_SECONDS) + 1)
    item.cause, item.detail, item.retry_at = error.cause, error.detail, None
    if in_doubt and repeats is Repeats.SENT_TWICE:
        item.status = Sendable.Status.UNKNOWN
    elif error.permanent or spent:
        # Where repeats are refused, this error may only mean that an earlier attempt got through.
        item.status = Sendable.Status.UNKNOWN if in_doubt and repeats is Repeats.REFUSED else Sendable.Status.FAILED
    else:
        backoff = BACKOFF_SECONDS[len(outcomes) - 1] * random.uniform(0.8, 1)
        seconds = max(backoff, min(error.retry_after, LONGEST_RETRY_AFTER_SECONDS))
        item.retry_at = timezone.now() + timedelta(seconds=seconds)


def seconds_to_wait(item: Item) -> float:
    return max((item.retry_at - timezone.now()).total_seconds(), 0) if item.retry_at else 0
