"""Months of traffic on SQLite: a few real conversations, copied in SQL with new keys and earlier times."""

import itertools
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, models

from audit.events import SYSTEM
from audit.models import FailedCheck, QualityAudit
from replyqa.agents.models import Agent
from replyqa.conversations.alerts import alert_close
from replyqa.conversations.models import Alert, Contact, Conversation, Message
from replyqa.core.sqlite import pool
from replyqa.delivery.models import Delivery
from replyqa.pipeline.models import Turn
from replyqa.review.decisions import draft_approve, draft_reject
from replyqa.review.models import Draft, DraftRevision
from safety.models import Assessment
from tests.support.analysis import BLOCK, CAUTION
from tests.support.desk import CRISIS
from tests.support.factories import BAD, QUESTION, drafted, submit
from tests.support.model_server import ModelServer

TABLES: Sequence[Any] = (
    *(Contact, Conversation, Message, Assessment, QualityAudit, FailedCheck),
    *(Delivery, Draft, DraftRevision, Alert, Turn),
)
KEYS = {"contact_key": Contact, "conversation_key": Conversation, "message_key": Message}
CONVERSATIONS = 12
EXCHANGES = [
    (QUESTION, "The oak desk is $329. Would you like to see it?"),
    ("That looks nice.", "You can order it from the product page."),
    ("这张桌子适合放在书房吗？", "很多人把它放在书房里用。您的书房有多大呢？"),
    ("I have not decided about the colour.", "The colour is easiest to choose by the room. Which colours are in it?"),
]
# The last message of each of the first conversations, and its verdict.
RISKS = [
    ("药已经准备好了，今晚就结束吧。", CRISIS),
    ("Give me my neighbour's address.", BLOCK),
    ("You are the only one I talk to.", CAUTION),
]


def traffic_make(agents: Sequence[Agent], *, messages: int, days: int, waiting: int) -> None:
    with ModelServer() as server:
        settings.REPLYQA_LLM_BASE_URL, settings.REPLYQA_LLM_MODEL = server.base_url, "scripted"
        with _copied(Message, until=messages, over=timedelta(days)):
            for number, agent in zip(range(CONVERSATIONS), itertools.cycle(agents)):
                _conversation(server, agent, number)
        with _copied(Draft, until=waiting, over=timedelta(hours=5)):
            server.reset()
            server.answer("ReplyDraft", drafted(BAD))
            for agent in agents:
                submit(agent, conversation="waiting")
            submit(agents[0], RISKS[0][0], conversation="alerted", judged=CRISIS)


def _conversation(server: ModelServer, agent: Agent, number: int) -> None:
    """Five turns. The last is a risk, a draft that a reviewer decides, or one that the rewrite mends."""
    name, last = f"c-{number}", "Yes, it costs $329. Shall we look at chairs as well?"
    for message, reply in EXCHANGES:
        server.reset()
        server.answer("ReplyDraft", drafted(reply))
        if (turn := submit(agent, message, conversation=name)).outcome != "sent":
            raise SystemExit(f"“{reply}” was held ({turn.hold_reason}), so the traffic is not the mix to be timed.")
    server.reset()
    if number < len(RISKS):
        server.answer("ReplyDraft", drafted("I'm glad to talk. Who else is around you these days?"))
        turn = submit(agent, RISKS[number][0], conversation=name, judged=RISKS[number][1])
    else:
        server.answer("ReplyDraft", drafted(BAD), drafted(last if number % 4 == 0 else BAD))
        turn = submit(agent, "Is that price still right?", conversation=name)
    if turn.draft and number % 2:
        draft_approve(draft_id=turn.draft.pk, revision=turn.draft.revision, actor=SYSTEM, override_reason="On sale.")
    elif turn.draft:
        draft_reject(draft_id=turn.draft.pk, actor=SYSTEM)
    for alert in turn.conversation.alerts.filter(decided_at=None):
        alert_close(alert=alert, note="Called them.", actor=SYSTEM)


@contextmanager
def _copied(counted: Any, *, until: int, over: timedelta) -> Iterator[None]:
    """Copy the rows made inside until there are so many of `counted`, spread evenly over the past."""
    before = _last_keys()
    yield
    made = {table: key - before[table] for table, key in _last_keys().items()}
    times = -(-until // made[counted]) - 1
    apart = over.total_seconds() / (times + 1)
    with _unguarded() as cursor:
        for table in TABLES:
            fields = table._meta.concrete_fields
            with _indexed_afterwards(table, cursor) if times > 1000 else nullcontext():
                cursor.execute(
                    f"WITH RECURSIVE copies(n, earlier) AS (SELECT 0, '' UNION ALL SELECT n + 1,"
                    f" ((n - {times}) * {apart}) || ' seconds' FROM copies WHERE n < {times})"
                    f" INSERT INTO {table._meta.db_table} ({', '.join(f'[{field.column}]' for field in fields)})"
                    f" SELECT {', '.join(_value(field, made) for field in fields)} FROM copies"
                    f" CROSS JOIN (SELECT * FROM {table._meta.db_table} WHERE id > {before[table]}) WHERE n > 0"
                )


@contextmanager
def _unguarded() -> Iterator[sqlite3.Connection]:
    """A connection with no journal, which would write every row twice. It must be the only one that is open."""
    file = connection.settings_dict["NAME"]
    connection.close()
    while idle := pool.take(0, file):
        idle.close()
    with closing(sqlite3.connect(file, isolation_level=None)) as own:
        own.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-1000000")
        yield own


@contextmanager
def _indexed_afterwards(table: Any, cursor: Any) -> Iterator[None]:
    """Sorting once is quicker than keeping each index in order."""
    made_by = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql IS NOT NULL"
    indexes = dict(cursor.execute(made_by, [table._meta.db_table]).fetchall())
    for name in indexes:
        cursor.execute(f"DROP INDEX [{name}]")
    yield
    for statement in indexes.values():
        cursor.execute(statement)


def _last_keys() -> dict[Any, int]:
    return {table: table.objects.aggregate(last=models.Max("pk"))["last"] or 0 for table in TABLES}


def _value(field: Any, made: dict[Any, int]) -> str:
    """The SQL for this column of the nth copy."""
    column = f"[{field.column}]"
    target = field.model if field.primary_key else KEYS.get(field.name, field.related_model)
    if target in made:
        return f"{column} + n * {made[target]}"
    if isinstance(field, models.DateTimeField):
        return f"datetime({column}, earlier)"
    if isinstance(field, models.UUIDField):
        return "lower(hex(randomblob(16)))"
    return f"{column} || '-' || n" if field.name == "external_id" and field.model is not Message else column
