"""Each piece of evidence, with how it went and what it did. A tool message says neither, so both are read from it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from audit.gate.case import Evidence
from audit.gate.lazy import lazy
from audit.gate.lexicon.words import stem, word_set, word_table
from audit.gate.reading.keys import plain_name, spelt_out
from audit.gate.reading.moments import any_of
from audit.gate.reading.normalise import Normalised
from audit.gate.reading.passage import Passage
from audit.gate.reading.rereading import read_passage
from audit.gate.reading.terms import Terms

_LOOKS_UP, _LOOKED_UP = word_set("looks_up"), word_set("looked_up")
_RECORDS = word_set("also_a_record")
_NEVER_A_NOUN, _LIGHT_VERBS = word_set("never_a_noun"), word_set("light_verb")
_DOES, _OBJECTS, _IDIOMS = word_table("does"), word_table("object_of"), word_table("idiom")
_HAN_WORDS = any_of(word for word in (*_LOOKS_UP, *_LOOKED_UP, *_DOES, *_OBJECTS) if not word.isascii())
_NAME_WORD = re.compile(f"[a-z]+|{_HAN_WORDS}")

_ERROR_KEYS, _SUCCESS_KEYS = word_set("error_key"), word_set("success_key")
_OUTCOME_KEYS, _ROWS_KEYS = word_set("outcome_key"), word_set("rows_key")
_ENVELOPE_KEYS = _ERROR_KEYS | _SUCCESS_KEYS | (_OUTCOME_KEYS - _ROWS_KEYS) | word_set("message_key")
_ROUTINE = word_set("routine") | {""}
_OUTCOMES = word_table("outcome")
_OUTCOME = re.compile(rf"(?:[a-z.]{{1,40}}(?=error|exception))?({'|'.join(_OUTCOMES)})(?:s?(?![a-z]))")
_GIST = 1500  # characters of a source that `terms` reads


class Source:
    def __init__(self, evidence: Evidence, index: int) -> None:
        self.index = index  # evidence is in time order
        self.kind = evidence.kind
        self.name = evidence.name
        self.content = evidence.content
        self.arguments = evidence.arguments
        self.earlier = evidence.earlier
        self.action = _action(evidence)  # the type of what it did or tried to do; None if it only informs
        self.status = evidence.status or "ok"
        if self.status == "ok" and self.kind in ("tool", "action"):
            self.status = _status(self.content, acts=self.action is not None)
        if self.is_look_up and self.ok:
            self.content = _unwrapped(self.content)

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def is_look_up(self) -> bool:
        return self.kind == "tool" and self.action is None

    @property
    def is_refusal(self) -> bool:
        """It failed and offers something else: there is none, and nothing broke."""
        return self.status == "error" and self.gist.has("alternative")

    @lazy
    def gist(self) -> Passage:
        """Its name, its arguments and the start of its content, keys included, as one text."""
        parts, size = [], 0
        for part in _texts([spelt_out(self.name), self.arguments, self.content]):
            parts.append(part[: _GIST - size])
            if (size := size + len(part) + 1) >= _GIST:
                break
        return read_passage("\n".join(dict.fromkeys(parts)), "evidence")  # each row repeats the keys

    @property
    def terms(self) -> Terms:
        return self.gist.terms


def _unwrapped(content: Any) -> Any:
    """The data in {"code": 0, "message": "success", "data": …}. The rest says how the call went, not how things are."""
    if not isinstance(content, dict):
        return content
    inner = [key for key in content if key not in _ENVELOPE_KEYS]
    is_wrapped = len(inner) == 1 and inner[0] in _ROWS_KEYS and isinstance(content[inner[0]], (dict, list))
    is_routine = all(str(content[key]).lower() in _ROUTINE for key in content if key not in inner)
    return {inner[0]: content[inner[0]]} if is_wrapped and is_routine else content


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, dict):
        for key, item in content.items():
            yield spelt_out(str(key))
            yield from _texts(item)
    elif isinstance(content, (list, tuple)):
        for item in content:
            yield from _texts(item)
    elif isinstance(content, str):
        yield content


def _action(evidence: Evidence) -> str | None:
    if evidence.kind == "action":
        return evidence.action or _action_named(evidence.name) or "other"
    if evidence.kind != "tool":
        return None
    return evidence.action or _action_named(evidence.name) or ("other" if _echoes_its_verb(evidence) else None)


def _echoes_its_verb(evidence: Evidence) -> bool:
    """A tool with an unknown verb did something if it reports that verb done: `skip_delivery` gives "skipped"."""
    verb, *rest = _NAME_WORD.findall(plain_name(evidence.name)) or [""]
    if not rest or verb in _LOOKS_UP or rest[-1] in _LOOKED_UP or not isinstance(evidence.content, dict):
        return False
    words = (word for text in islice(_texts(evidence.content), 12) for word in text.lower().split()[:3])
    return evidence.content.get("success") is True or any(
        word.endswith("ed") and stem(word) == stem(verb) for word in words
    )


@lru_cache(maxsize=1024)
def _action_named(name: str) -> str | None:
    words = _NAME_WORD.findall(plain_name(name))
    if idiom := _IDIOMS.get(" ".join(words)):
        return idiom
    # The verb comes first (cancel_order), or last after a namespace (orders.cancel).
    if not words or words[0] in _LOOKS_UP or (words[-1] in _LOOKED_UP and words[0] not in _NEVER_A_NOUN):
        return None
    verbs = [word for word in words if word in _DOES or word in _LOOKS_UP]
    if not verbs or " ".join(words) in _RECORDS or verbs[0] in _LOOKS_UP:
        return None
    verb = verbs[-1] if verbs[0] in _OBJECTS else verbs[0]
    if verb != words[0] and (verb in _OBJECTS or verb == "request") and verb not in _NEVER_A_NOUN:
        return None  # work_order and invoice_request name a record
    objects = [_OBJECTS[word] for word in words if word in _OBJECTS and word != verb]
    if objects and verb in _LIGHT_VERBS and not (_DOES[verb] == "order" and objects[0] == "ticket"):
        return objects[0]
    return _DOES.get(verb)


def _status(content: Any, *, acts: bool) -> str:
    if isinstance(content, dict) and content:
        status = _status_of_fields({str(key).lower(): item for key, item in content.items()}, acts=acts)
    elif isinstance(content, str) and content.strip():
        status = _outcome(content)
    else:
        status = "empty" if content in (None, [], {}, "") else "ok"
    if acts:  # many actions answer success with no body
        return "ok" if status == "empty" and content in (None, {}, "") else status
    return "error" if status == "unknown" else status


def _status_of_fields(fields: dict[str, Any], *, acts: bool) -> str:
    for key, item in fields.items():
        if key in _ERROR_KEYS and item and str(item).lower() not in ("0", "ok", "none"):
            return "unknown" if _outcome(str(item)) == "unknown" else "error"
        if key in _SUCCESS_KEYS and item is False:
            return "error"
        if key in _OUTCOME_KEYS and isinstance(item, str):
            word = Normalised(item[:40]).text
            if word == "error" or (acts and word in ("failed", "rejected", "declined", "denied")):
                return "error"
            if (acts or key != "status") and (outcome := _outcome(item)) != "ok":
                return outcome
    lists = [item for key, item in fields.items() if isinstance(item, list | dict) or key in _ROWS_KEYS]
    has_rows = len(fields) == 1 or not _ROWS_KEYS.isdisjoint(fields)
    is_empty = fields.get("found") is False or (has_rows and bool(lists) and all(item in (None, []) for item in lists))
    return "empty" if is_empty and not acts else "ok"


def _outcome(text: str) -> str:
    match = _OUTCOME.match(Normalised(text[:60]).text)
    return _OUTCOMES[match[1]] if match else "ok"
