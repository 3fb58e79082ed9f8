"""Messages that arrive before a reply has gone get one reply between them, written by the last one's turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from replyqa.core.db import connection_release
from replyqa.core.jobs import Retry
from replyqa.core.leases import Lease
from replyqa.core.prepared import prepared
from replyqa.pipeline.ending import is_shadow, turn_lock, turns_supersede
from replyqa.pipeline.models import Turn

OPEN_STATES = (Turn.State.ANALYSING, Turn.State.DRAFTING, Turn.State.PAUSED, Turn.State.WITH_TOOLS)
LONGEST_WAIT_SECONDS = 120


def is_alone(turn: Turn) -> bool:
    return is_shadow(turn) or list(dict(_open_turns(turn.conversation_id))) == [turn.pk]


def covered_by(turn: Turn) -> list[Turn]:
    covered = _covered(turn.pk)
    for one in covered:
        one.agent = turn.agent
    return covered


@contextmanager
def settled(turn: Turn, lease: Lease) -> Iterator[None]:
    """A transaction, with the conversation locked, in which every message so far has its verdict.

    Any of them may be a crisis, so no reply goes out before then. Inside, the turn is DONE if another answers for it.
    """
    for _ in polling():
        with transaction.atomic():
            turn_lock(turn)
            lease.confirm()
            if _fold(turn):
                yield
                return
    raise Retry(1)


def polling() -> Iterator[None]:
    """Yield at once and then at lengthening intervals, for a bounded time, holding no connection in between."""
    deadline, pause = time.monotonic() + LONGEST_WAIT_SECONDS, 0.01
    while time.monotonic() < deadline:
        yield
        connection_release()
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)


def _fold(turn: Turn) -> bool:
    if turn.state == Turn.State.DONE or is_shadow(turn):
        return True
    states = dict(_open_turns(turn.conversation_id))
    if Turn.State.ANALYSING in states.values():
        return False
    *earlier, last = sorted(states)
    if earlier:
        turns_supersede(earlier, by=last)
        turn.refresh_from_db(fields=["state", "superseded_by"])
    return True


@prepared
def _open_turns(conversation_id: int) -> QuerySet[Turn, Any]:
    return Turn.objects.filter(conversation=conversation_id, state__in=OPEN_STATES).values_list("pk", "state")


@prepared
def _covered(turn_id: int) -> QuerySet[Turn]:
    return Turn.objects.filter(superseded_by=turn_id).select_related("message__assessment").order_by("pk")
