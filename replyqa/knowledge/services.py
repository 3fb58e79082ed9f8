"""Changing an agent's knowledge. Every change goes through here, because searches see only what was announced."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from audit.events import Actor, action, event_record
from replyqa.agents.models import Agent
from replyqa.core.errors import Conflict, InvalidInput
from replyqa.core.jobs import job_enqueue
from replyqa.knowledge.embedding import EMBED_JOB, embedder_of
from replyqa.knowledge.expiry import piece_expiry
from replyqa.knowledge.models import NAME_CHARACTERS, Edition, Entry, Source
from replyqa.knowledge.reading import Options, pieces_of
from replyqa.knowledge.terms import entry_terms

IMPORTED = action("knowledge.imported", _("Imported knowledge"))
SOURCE_DELETED = action("knowledge.source_deleted", _("Deleted a knowledge source"))
ENTRY_SAVED = action("knowledge.entry_saved", _("Saved a knowledge entry"))
ENTRIES_DELETED = action("knowledge.entries_deleted", _("Deleted knowledge entries"))


def source_import(
    *,
    agent: Agent,
    filename: str,
    content: bytes,
    actor: Actor,
    name: str = "",
    options: Options | None = None,
    expires_at: datetime | None = None,
    expires_column: str = "",
) -> Source:
    """Read a file into entries, in place of those of the source with this name. A refused file changes nothing."""
    name = name.strip() or filename
    if len(name) > NAME_CHARACTERS:
        raise InvalidInput(gettext("The limit is %d characters.") % NAME_CHARACTERS, field="name", code="max_length")
    if expires_at and expires_at <= timezone.now():
        raise InvalidInput(gettext("That time has passed, so nothing would be evidence."), field="expires")
    pieces = pieces_of(filename, content, options or Options())
    expiries = piece_expiry(pieces, column=expires_column, latest=expires_at, time_zone=agent.time_zone)
    entries = [
        _indexed(Entry(agent=agent, title=piece.title, text=piece.text, record=piece.record, expires_at=expiry))
        for piece, expiry in zip(pieces, expiries, strict=True)
    ]
    with _changing(agent):
        details = {"expires_at": expires_at, "imported_by": actor.name, "imported_at": timezone.now()}
        source = agent.knowledge_sources.update_or_create(name=name, defaults=details)[0]
        source.entries.all().delete()
        for entry in entries:
            entry.source = source
        Entry.objects.bulk_create(entries, batch_size=1000)
        event_record(IMPORTED, actor=actor, target=source, agent_key=agent.pk, entries=len(entries))
    return source


def source_delete(*, source: Source, actor: Actor) -> None:
    with _changing(source.agent):
        event_record(SOURCE_DELETED, actor=actor, target=source, agent_key=source.agent_id)
        Source.objects.filter(pk=source.pk).delete()


def entry_save(*, entry: Entry, actor: Actor) -> None:
    """For a typed entry, the caller then records the agent's version."""
    entry.text = entry.text.replace("\r\n", "\n").strip()
    with _changing(entry.agent):
        if entry.pk and not Entry.objects.filter(pk=entry.pk).exists():
            raise Conflict("entry_replaced", gettext("This entry was replaced or deleted after you opened it."))
        _indexed(entry).save()
        event_record(ENTRY_SAVED, actor=actor, target=entry, agent_key=entry.agent_id)


def entries_delete(*, entries: QuerySet[Entry], actor: Actor) -> list[Agent]:
    """Returns their agents. For typed entries, the caller then records each one's version."""
    agents = list(Agent.objects.filter(pk__in=entries.values("agent")).order_by("pk"))
    for agent in agents:
        with _changing(agent):
            count, _by_table = agent.knowledge.filter(pk__in=entries.values("pk")).delete()
            event_record(ENTRIES_DELETED, actor=actor, target=agent, agent_key=agent.pk, entries=count)
    return agents


def knowledge_typed_replace(*, agent: Agent, texts: Sequence[str]) -> None:
    """Make the entries that `knowledge_typed` returns equal to these. One that was given an expiry keeps it."""
    with _changing(agent):
        typed = agent.knowledge.filter(source=None)
        typed.filter(expires_at=None).delete()
        expiring = set(typed.values_list("text", flat=True))
        Entry.objects.bulk_create(_indexed(Entry(agent=agent, text=text)) for text in texts if text not in expiring)


@contextmanager
def _changing(agent: Agent) -> Iterator[None]:
    with transaction.atomic():
        # The agent's row is locked first, as it is when its settings are saved, so the two can't deadlock.
        Agent.objects.select_for_update(no_key=True).only("pk").get(pk=agent.pk)
        Edition.objects.update_or_create(agent=agent, defaults={"stamp": uuid.uuid4(), "embedded_with": ""})
        yield
        if embedder_of(agent):
            job_enqueue(EMBED_JOB, agent.pk)


def _indexed(entry: Entry) -> Entry:
    said = [value for _column, value in entry.record] or [entry.text]
    entry.terms = entry_terms([entry.title, *said], [column for column, _value in entry.record])
    entry.digest = hashlib.blake2b(f"{entry.title}\n{entry.text}".encode(), digest_size=16).hexdigest()
    return entry
