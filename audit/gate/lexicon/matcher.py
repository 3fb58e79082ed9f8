"""Finds the entries of word lists in a clause, in one pass over its words.

An entry is a row of elements with spaces between them:

    refund         a word, or Chinese characters      a|b_c    "a", or "b c"
    refund*        with its English inflections       very?    optional
    @role          any plain entry of another list    ~3       up to three words of any kind
    ^  $           the clause's start and end         -entry   an exception: it cancels the hits that it overlaps

`@number`, `@past` and `@ing` are open classes, told by a word's shape. The list `a.b` also counts as `@a`.

Plain phrases go into a trie. An entry with gaps or references is a chain of trie hits, tried only when the clause
has all of its parts, and every gap is bounded: the cost is linear in the words, whatever they are.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache
from itertools import compress, count, product
from operator import itemgetter
from typing import Any, NamedTuple

from audit.gate.lazy import by_word
from audit.gate.lexicon.hits import Hit, Hits
from audit.gate.lexicon.words import SPELLINGS, inflections, open_class
from audit.gate.reading.tokens import tokenise

START, END = "\x02", "\x03"
OPEN_CLASSES = ("number", "past", "ing")
_NAMES = ""  # the key under which a trie node holds the lists that end there
_names_at = itemgetter(_NAMES)
_MAX_PHRASES = 150  # more alternatives than this are chained, not multiplied out

Phrase = tuple[str, ...]


class Chain(NamedTuple):
    name: str
    needs: frozenset[str]
    first: str  # the list of its first part
    rest: tuple[tuple[int, str], ...]  # the longest gap before each further part, and the part's list


class Matcher:
    def __init__(self) -> None:
        self.names: set[str] = set(OPEN_CLASSES)
        self._trie: dict[str, Any] = {}
        self._chains: dict[str, list[Chain]] = defaultdict(list)
        self._parts: dict[frozenset[Phrase], str] = {}
        self._exceptions: set[str] = set()
        self._rarity: dict[str, int] = {}
        self._node_of = by_word(self._first_node)

    @classmethod
    def from_patterns(cls, lists: Mapping[str, Iterable[str]]) -> "Matcher":
        matcher = cls()
        for name, entries in lists.items():
            matcher.names.update((name, name.partition(".")[0]))
            matcher._exceptions.add(f"-{name}")
            for entry in entries:
                for form in sorted(_with_and_without(entry.removeprefix("-"))):
                    matcher._add_entry(f"-{name}" if entry[0] == "-" else name, form)
        used = {part for chains in matcher._chains.values() for chain in chains for part in chain.needs}
        if unknown := used - matcher.names - matcher._rarity.keys():
            raise ValueError(f"Entries refer to lists that do not exist: {sorted(unknown)}")
        return matcher

    def add_phrase(self, name: str, phrase: Sequence[str]) -> None:
        node = self._trie
        for word in phrase:
            node = node.setdefault(word, {})
        node[_NAMES] = _union(node.get(_NAMES, frozenset()), _labels(name))

    def _add_entry(self, name: str, entry: str) -> None:
        parts = _parse(entry)
        if len(parts) == 1 and not isinstance(parts[0][1], str):
            for phrase in parts[0][1]:
                self.add_phrase(name, phrase)
            return
        steps = tuple((gap, part if isinstance(part, str) else self._part(part)) for gap, part in parts)
        needs = [part for _, part in steps]
        rarest = max(needs, key=lambda part: self._rarity.get(part, 0 if part in OPEN_CLASSES else 5))
        self._chains[rarest].append(Chain(name, frozenset(needs), needs[0], steps[1:]))

    def _part(self, phrases: list[Phrase]) -> str:
        """The name of a nameless list of phrases, which chains share."""
        key = frozenset(phrases)
        if key not in self._parts:
            name = self._parts[key] = f"#{len(self._parts)}"
            self._rarity[name] = min(len("".join(phrase).encode()) for phrase in phrases)
            for phrase in phrases:
                self.add_phrase(name, phrase)
        return self._parts[key]

    def find(self, words: list[str], only: Container[str] | None = None) -> Hits:
        """Each list that occurs in the words, with where it does. Any but the `only` ones may be missed."""
        hits = self._find_phrases(words)
        names = hits.names
        if not self._exceptions.isdisjoint(names):
            _apply_exceptions(hits, self._exceptions & names)
        chained = []
        for chains in filter(None, map(self._chains.get, names)):
            for chain in chains:
                if chain.needs <= names and (only is None or chain.name in only) and (found := _follow(chain, hits)):
                    chained.append((chain.name, found))
        for name, found in chained:
            for label in _labels(name):
                hits.add(label, found)
        if chained and not self._exceptions.isdisjoint(names):
            _apply_exceptions(hits, self._exceptions & names)
        return hits

    def _find_phrases(self, words: list[str]) -> Hits:
        phrases: dict[Hit, frozenset[str]] = {}
        last = len(words)
        # Few pairs of words begin a phrase, so they are looked up without a step of the interpreter's for each.
        firsts = list(map(self._node_of, words))
        pairs = list(map(dict.get, firsts, words[1:]))
        for start in compress(count(), pairs):
            node, end = pairs[start], start + 2
            while node:
                if _NAMES in node:
                    phrases[start, end] = node[_NAMES]
                node = node.get(words[end]) if end < last else None
                end += 1
        return Hits(list(map(_names_at, firsts)), phrases)

    def _first_node(self, word: str) -> dict[str, Any]:
        """Where a word leads from the trie's root, with its open class among its lists."""
        node: dict[str, Any] = self._trie.get(word, {})
        lists = node.get(_NAMES, frozenset())
        node[_NAMES] = _union(lists, _labels(shape)) if word < "\x80" and (shape := open_class(word)) else lists
        return node


@cache
def _labels(name: str) -> frozenset[str]:
    """The names under which the hits of a list are filed."""
    return frozenset([name] if name[0] == "-" else [name, name.partition(".")[0]])


@cache
def _union(first: frozenset[str], second: frozenset[str]) -> frozenset[str]:
    """Cached, so that the many phrases of the same lists share one set."""
    return first | second


def _follow(chain: Chain, hits: Hits) -> list[Hit]:
    reached = {end: start for start, end in hits.of(chain.first)}
    for gap, part in chain.rest:
        following = {}
        for start, end in hits.of(part):
            for position in range(start, start - gap - 1, -1):
                if position in reached:
                    following[end] = reached[position]
                    break
        if not following:
            return []
        reached = following
    return [(start, end) for end, start in reached.items()]


def _apply_exceptions(hits: Hits, exceptions: set[str]) -> None:
    for exception in sorted(exceptions):
        if (name := exception[1:]) in hits.names:
            covered = {index for hit in hits.of(exception) for index in range(*hit)}
            if cancelled := {hit for hit in hits.of(name) if not covered.isdisjoint(range(*hit))}:
                for label in _labels(name):
                    hits.remove(label, cancelled)


def _with_and_without(entry: str) -> set[str]:
    """An entry once for each choice of its optional references."""
    choices = [(part[:-1], "") if part[0] == "@" and part[-1] == "?" else (part,) for part in entry.split()]
    return {" ".join(filter(None, parts)) for parts in product(*choices)}


def _parse(entry: str) -> list[tuple[int, str | list[Phrase]]]:
    """An entry's parts, each a list's name or the phrases that it can be, with the gap allowed before it."""
    parts: list[tuple[int, str | list[Phrase]]] = []
    gap = 0
    for element in entry.split():
        if element[0] == "~":
            gap = int(element[1:])
            continue
        if element[0] == "@":
            parts.append((gap, element[1:]))
        else:
            choices = _choices(element)
            before = parts[-1][1] if parts and not gap else ""
            if isinstance(before, list) and (() in choices + before or len(before) * len(choices) <= _MAX_PHRASES):
                parts[-1] = (parts[-1][0], [first + second for first, second in product(before, choices)])
            else:
                parts.append((gap, choices))
        gap = 0
    if any(isinstance(part, list) and () in part for _, part in parts):
        raise ValueError(f"An optional element needs a plain one beside it: {entry!r}")
    return parts


def _choices(element: str) -> list[Phrase]:
    choices: list[Phrase] = [()] if element.endswith("?") else []
    for choice in element.removesuffix("?").split("|"):
        forms: list[list[Phrase]] = []
        for word in choice.split("_"):
            if word in ("^", "$"):
                forms.append([(START if word == "^" else END,)])
            elif word in SPELLINGS:
                forms.append([SPELLINGS[word]])
            elif word.endswith("*"):
                forms.append([(form,) for form in inflections(word[:-1])])
            else:
                forms.append([tuple(tokenise(word, SPELLINGS)[0])])
        choices.extend(sum(words, ()) for words in product(*forms))
    return choices
