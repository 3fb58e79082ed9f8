"""Checking the extractor's answer. What the customer's own words don't bear out is dropped."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.text import Truncator

from audit.gate.reading.keys import plain_name
from audit.gate.reading.normalise import Normalised
from replyqa.conversations.models import Message, OpenItem
from replyqa.knowledge.terms import terms_of
from replyqa.memory.models import FIELD_CHARACTERS, SUMMARY_CHARACTERS, TEXT_CHARACTERS, Memory
from replyqa.memory.prompt import SCHEMA, Subject
from safety.verdict import MemoryPolicy

PROPOSALS_READ = 30
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_AROUND_A_QUOTE = " \n\"'「」.,!?;:。、…~"
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?|[零一二两三四五六七八九十百千万]+")
# A profile fact is evidence. These are the business's to state, whatever the customer claims.
_NOT_THE_CUSTOMERS = (
    "@charge.",
    "@general.price",
    "@general.status",
    *(f"@measure.{name}" for name in ("total", "balance", "paid", "discount", "stock", "points", "warranty")),
)


@dataclass(frozen=True)
class Proposed:
    """A memory to add, which has no text if it only takes others back."""

    memory: Memory
    replaces: frozenset[int]


@dataclass(frozen=True)
class Proposals:
    memories: Sequence[Proposed] = ()
    open_items: Sequence[OpenItem] = ()
    settled: frozenset[int] = field(default_factory=frozenset)
    summary: str = ""
    stage: str = ""


def proposals_of(answer: Mapping[str, Any], subject: Subject) -> Proposals:
    if answer.keys().isdisjoint(SCHEMA["properties"]):
        raise ValueError("The answer is about something else.")
    memories = sorted(_memories(answer.get("memories"), subject), key=lambda one: one.memory.message_id)
    if not subject.follows_conversation:
        return Proposals(memories)
    stage = _text(answer.get("stage")).casefold()
    return Proposals(
        memories=memories,
        open_items=list(_open_items(answer.get("openItems"), subject)),
        settled=_ids(answer.get("settled")) & {item.pk for item in subject.open_items},
        summary=_text(answer.get("summary"), SUMMARY_CHARACTERS),
        stage=next((one.name for one in subject.stages if one.name.casefold() == stage), ""),
    )


def quote_found(quote: str, messages: Sequence[Message]) -> tuple[Message, str] | None:
    """The newest message with these words, and the words as it has them. Case, width, spacing and script may differ."""
    wanted = Normalised(quote).text.strip(_AROUND_A_QUOTE).split()
    if not any(map(str.isalnum, "".join(wanted))):
        return None
    # Whole words only: "500" is not what "5000" or "1,500" says.
    pattern = re.compile(
        r"(?:(?![a-z0-9])|(?<![a-z0-9])(?<![0-9][.,]))"
        + r"\s*".join(map(re.escape, wanted))
        + r"(?:(?<![a-z0-9])|(?![a-z0-9]|[.,][0-9]))"
    )
    for message in reversed(messages):
        said = Normalised(message.text)
        if found := pattern.search(said.text.replace("\n", " ")):
            return message, Truncator(said.quote(*found.span())).chars(TEXT_CHARACTERS)
    return None


def _quoted(items: Any, subject: Subject) -> Iterator[tuple[Mapping[str, Any], Message, str]]:
    for item in items[:PROPOSALS_READ] if isinstance(items, list) else ():
        if isinstance(item, dict) and (found := quote_found(_text(item.get("quote"), 2000), subject.batch.said)):
            yield item, *found


def _memories(items: Any, subject: Subject) -> Iterator[Proposed]:
    allowed = Memory.Kind.values if subject.batch.policy is MemoryPolicy.FULL else [Memory.Kind.BOUNDARY]
    for item, message, quote in _quoted(items, subject):
        kind, text = _text(item.get("kind")).lower(), _text(item.get("text"))
        if kind not in allowed:
            continue
        memory = Memory(kind=kind, text=text, quote=quote, message=message, stated_at=message.created_at)
        if kind == Memory.Kind.PROFILE and text:
            _as_profile_fact(memory, _text(item.get("field")))
        # Only a word about a boundary lifts one. No passing fact does.
        replaceable = {one.pk for one in subject.known if one.kind != Memory.Kind.BOUNDARY or one.kind == kind}
        yield Proposed(memory, _ids(item.get("replaces")) & replaceable)


def _as_profile_fact(memory: Memory, name: str) -> None:
    words = re.findall(r"[^\W_]+", plain_name(name))
    if not _numbers(memory.text) <= _numbers(memory.quote):
        memory.text = memory.quote  # The model's 25000 may be the customer's 两万五, or a slip. Theirs is certain.
    is_budget = not {"budget", "预算"}.isdisjoint(words)
    if words and (is_budget or not any(term.startswith(_NOT_THE_CUSTOMERS) for term in terms_of(" ".join(words)))):
        memory.field = "_".join(words)[:FIELD_CHARACTERS]
    else:
        memory.kind, memory.text = Memory.Kind.FACT, memory.quote


def _open_items(items: Any, subject: Subject) -> Iterator[OpenItem]:
    for item, message, _quote in _quoted(items, subject):
        kind, text = _text(item.get("kind")).lower(), _text(item.get("text"))
        if text and kind in OpenItem.Kind.values:
            # Nobody has taken it on, so it is no evidence for a promise.
            yield OpenItem(conversation=subject.conversation, message=message, kind=kind, text=text)


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(Normalised(text).text.replace(",", "")))


def _text(value: Any, limit: int = TEXT_CHARACTERS) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return Truncator(" ".join(_UNSTORABLE.sub("", str(value)).split())).chars(limit)


def _ids(value: Any) -> frozenset[int]:
    return (
        frozenset(int(one) for one in value if re.fullmatch(r"\d{1,18}", str(one)))
        if type(value) is list
        else frozenset()
    )
