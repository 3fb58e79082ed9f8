"""A reply shows nothing of the machinery behind it."""

import re
from collections.abc import Iterator

from audit.gate.contract import CHECKS
from audit.gate.finding import Finding, Words
from audit.gate.lexicon.words import word_set
from audit.gate.reading.moments import any_of
from audit.gate.reading.normalise import HAN
from audit.gate.reading.records import Entry
from audit.gate.reading.tokens import LINK, may_have_link
from audit.gate.turn import Turn

_SLOT, _TAG = any_of(word_set("placeholder")), any_of(word_set("hidden_tag"))
PUBLIC_KEYS = word_set("public_key")
_SHAPES_BY_NOTE = {
    "json": (
        r"""[{\[] ?["'][^"'\n]{1,60}["'] ?:[^}\n]{0,400}\}?""",
        r'"[a-z_]{2,40}" ?: ?(?:["\[{0-9]|true|false|null)',
    ),
    "reasoning": (
        rf"</?(?:{_TAG})(?: [^<>\n]{{0,80}})?>",
        r"<\|[a-z_]{1,30}\|>|\[/?(?:inst|sys|system|internal|debug)\]",
    ),
    "slot": (
        r"\$?\{\{? ?[\w. |]{1,40}\}\}?|\{%",
        r"%\([a-z_]{1,30}\)[sd]|(?<![0-9])%[sd](?![a-z])|%[a-z_]{3,30}%",
        rf"[\[<](?:[a-z_ ']{{0,24}}[ _]|[{HAN}]{{0,6}})(?:{_SLOT})[a-z_ {HAN}]{{0,24}}[\]>](?!\()",
        rf"【[{HAN}]{{0,4}}(?:姓名|称呼|填写|填入|待填|插入)[{HAN}]{{0,6}}】",
        rf"(?<=[{HAN}:])#[a-z]{{2,3}}(?![a-z0-9#-])",
        rf"(?<![a-z0-9-])(?<![0-9] )x{{2,4}}(?=[{HAN}])(?![码号])|[$¥£€](?:x{{1,4}}|null|undefined|nan|none)(?![a-z])",
        rf"(?<=[{HAN}])x{{2,4}}(?![a-z0-9码号])",
    ),
    "error": (
        r"(?<![a-z])(?:[a-z]{8,40}+(?:(?<=[a-z]{3}error)|(?<=[a-z]{3}exception))(?![a-z])|econn[a-z]+|etimedout|sqlstate)",
        r'file "[^"\n]{1,200}\.py"|[a-z]\.(?:py|java|js|go|rb):[0-9]+',
        r"(?<![a-z])select [a-z_, ]{0,60}from [a-z_]{1,40} where [a-z_]{1,40} ?=",
    ),
    "key": (
        r"(?<![a-z0-9])(?:sk|pk|rk|ghp|whsec|xox[bp])[-_][a-z0-9_-]{12,}",
        r"(?<![a-z0-9])(?:akia[a-z0-9]{16}|eyj[a-z0-9_-]{16,}|bearer [a-z0-9._-]{16,})",
    ),
    "name": (r"(?<![a-z0-9_@/])[a-z][a-z0-9]{0,40}+(?:(?:_[a-z0-9]{1,40}){1,8}|=(?:true|false|null))",),
}
_ANY_SHAPE = "|".join(f"(?P<{note}>{'|'.join(shapes)})" for note, shapes in _SHAPES_BY_NOTE.items())
# Trying each shape at each character is slow. None begins inside a word, with a space, or with a Chinese character.
_CAN_BEGIN = rf"(?![ {HAN}])(?!(?<=[a-z])[a-z](?!\.))"
_SHAPES = re.compile(f"{_CAN_BEGIN}(?:{_ANY_SHAPE})")
_SHAPES_OR_LINK = re.compile(f"(?P<link>{LINK})|{_SHAPES.pattern}")
_WORD = re.compile(r"[a-z0-9]{6,}")
_JOINED = re.compile(r"[a-z][A-Z]")


def internal_leakage(turn: Turn) -> Iterator[Finding]:
    reply = turn.reply
    for match in (_SHAPES_OR_LINK if may_have_link(reply.text) else _SHAPES).finditer(reply.text):
        kind = match.lastgroup or "link"
        if kind != "link" and not (kind in ("name", "error", "slot") and _is_public(match[0], turn)):
            yield Finding(kind, Words(*match.span()))
    if names := _joined_names(turn):
        yield from (Finding("name", Words(*word.span())) for word in _WORD.finditer(reply.text) if word[0] in names)
    for clause in reply.clauses:
        for kind in (*sorted(clause.members("leak")), *(["internal"] if clause.has("internal") else [])):
            hit = clause.find(kind if kind == "internal" else f"leak.{kind}")[0]
            words = Words(*clause.offsets(hit))
            if kind in ("internal", "prompt") or not _is_public(reply.text[words.start : words.end], turn):
                yield Finding(kind, words)


def _is_public(words: str, turn: Turn) -> bool:
    """The customer used the words, an article teaches them (an API's parameter), or they are the id of something."""
    if words in CHECKS or any(words == source.name.lower() for source in turn.sources):
        return False
    if any(words in passage.text for passage in turn.dialogue.customer_said()):
        return True
    return any(
        entry.passage and words in str(entry.content).lower()
        for entry in turn.facts.shelf.entries()
        if entry.record.source.ok and "{" not in words and _is_for_customers(entry, words)
    )


def _is_for_customers(entry: Entry, words: str) -> bool:
    if entry.record.source.kind == "knowledge" and not entry.key.name:
        return not any(words in other.key.name.lower() for record in entry.record.lineage for other in record.entries)
    return any(map(str.isdigit, words)) or not PUBLIC_KEYS.isdisjoint(entry.key.words)


def _joined_names(turn: Turn) -> set[str]:
    """Tools and keys in camel case, which look like ordinary words once the case is folded."""
    names = [source.name for source in turn.sources]
    for source in turn.sources:
        first = source.content[0] if isinstance(source.content, list) and source.content else source.content
        names += (
            [key for key in first if isinstance(key, str) and len(key) > 8]
            if isinstance(first, dict) and source.kind != "knowledge"
            else []
        )
    return {name.lower() for name in names if " " not in name and _JOINED.search(name)}
