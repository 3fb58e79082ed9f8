"""A text read as sentences and clauses, each with the word lists, values and terms that occur in it."""

import re
from bisect import bisect_left, bisect_right

from audit.gate.lazy import lazy
from audit.gate.lexicon import family, matcher_for
from audit.gate.lexicon.hits import Hit, Hits
from audit.gate.lexicon.matcher import END, START, Matcher
from audit.gate.lexicon.words import SPELLINGS, word_set
from audit.gate.reading.breaks import SENTENCE_ENDS, breaks
from audit.gate.reading.normalise import Normalised
from audit.gate.reading.terms import MEANINGS, Terms, place_terms, terms_in
from audit.gate.reading.tokens import Tokens, tokenise
from audit.gate.reading.value import Value
from audit.gate.reading.value_finder import find_values

_CONNECTIVES = word_set("connective")
_QUOTED = re.compile(r'「[^「」\n]{1,60}」|《[^《》\n]{1,60}》|【[^【】\n]{1,30}】|"[^"\n]{1,90}"')
# It begins with the character before the mark, which the engine can scan for.
_LIST_MARK = re.compile(
    r"[\n:;。.!](?:(?<=\n)([-•·+]|\(?[0-9]{1,2}[.)、](?![0-9])|[一二三四五六七八九]、)"
    r"|(?<=[:;。])([1-9][.)、])(?![0-9])|(?:(?<=[a-z][.!])|(?<=:)(?= 1)) ([1-9][.)])(?= [a-z]))"
)
_MAX_CLAUSE_WORDS = 120  # a longer run without punctuation is cut, which keeps the work on each clause bounded
_MAX_CLAUSES = 24
_MAX_HEADING_WORDS = 6


class Clause:
    """`words` has START after any leading connectives ("so", "and") and END last. Hits are ranges of `words`."""

    def __init__(self, sentence: "Sentence", first: int, last: int) -> None:
        self.sentence = sentence
        self.passage = sentence.passage
        self.index = len(sentence.clauses)
        words, starts, ends = self.passage.tokens
        self.start, self.end = starts[first], ends[last - 1]
        lead = first
        while words[lead] in _CONNECTIVES and lead < last - 1:
            lead += 1
        self.words = words[first:last]
        self.words.insert(lead - first, START)
        self.words.append(END)
        self._range = first, lead, last

    @lazy
    def starts(self) -> list[int]:
        (first, lead, last), (_, starts, _) = self._range, self.passage.tokens
        return [*starts[first : lead + 1], *starts[lead:last], self.end]

    @lazy
    def ends(self) -> list[int]:
        (first, lead, last), (_, starts, ends) = self._range, self.passage.tokens
        return [*ends[first:lead], starts[lead], *ends[lead:last], self.end]

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @lazy
    def hits(self) -> Hits:
        passage = self.passage
        hits = matcher_for(passage.voice).find(self.words)
        if passage.additions:
            added = passage.additions.find(self.words)
            for name in added.names:
                hits.add(name, added.of(name))
        if passage.voice == "reply" and passage.quoted and not passage.quoted.isdisjoint(self.starts):
            self._drop_quoted(hits)
        return hits

    def _drop_quoted(self, hits: Hits) -> None:
        """A quoted label or question is mentioned, not said: only its meaning counts, not its act."""
        quoted = self.passage.quoted
        for name in list(hits.names):
            if name not in MEANINGS and not name.startswith(("state", "internal", "#")):
                hits.remove(name, {hit for hit in hits.of(name) if self.starts[hit[0]] in quoted})

    def has(self, *names: str) -> bool:
        return not self.hits.names.isdisjoint(names)

    def find(self, name: str) -> list[Hit]:
        return self.hits.of(name)

    def places(self, table: str) -> dict[str, list[Hit]]:
        """The lists of a table ("verb") that occur, by their own names ("refund"), with where they do."""
        hits = self.hits
        if table not in hits.names:
            return {}
        return {name[len(table) + 1 :]: hits.of(name) for name in sorted(family(table) & hits.names)}

    def members(self, table: str, start: int = 0, end: int = _MAX_CLAUSE_WORDS + 2) -> set[str]:
        """The lists of a table that occur between two words."""
        return {name for name, found in self.places(table).items() for hit in found if hit[0] < end and hit[1] > start}

    def covers(self, name: str, index: int) -> bool:
        return name in self.hits.names and any(start <= index < end for start, end in self.hits.of(name))

    def precedes(self, name: str, index: int, within: int = _MAX_CLAUSE_WORDS) -> bool:
        return name in self.hits.names and any(start < index <= end + within for start, end in self.hits.of(name))

    def word_at(self, offset: int) -> int:
        return bisect_left(self.starts, offset)

    def offsets(self, hit: Hit) -> tuple[int, int]:
        return self.starts[hit[0]], self.ends[hit[1] - 1]

    @lazy
    def values(self) -> list[Value]:
        values, starts = self.passage.values, self.passage.value_starts
        return values[bisect_left(starts, self.start) : bisect_left(starts, self.end)]

    @lazy
    def placed_terms(self) -> list[tuple[int, str]]:
        return place_terms(self.words, self.hits)

    @lazy
    def terms(self) -> Terms:
        return terms_in(self.words, self.hits)

    def terms_between(self, start: int, end: int) -> Terms:
        return frozenset([term for index, term in self.placed_terms if start <= index < end])


class Sentence:
    def __init__(self, passage: "Passage", index: int, *, listed: bool) -> None:
        self.passage = passage
        self.index = index
        self.listed = listed  # it stands on a line of a list
        self.clauses: list[Clause] = []
        self.mark = ""  # the punctuation that ends it

    @property
    def start(self) -> int:
        return self.clauses[0].start

    @property
    def end(self) -> int:
        return self.clauses[-1].end

    @lazy
    def names(self) -> set[str]:
        return _names_in(self.clauses)

    def has(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    @property
    def is_heading(self) -> bool:
        """A few words on a line of their own, with more below."""
        is_short = len(self.clauses) == 1 and len(self.clauses[0].words) <= _MAX_HEADING_WORDS + 2
        return self.mark == "\n" and is_short and not self.listed and self is not self.passage.sentences[-1]

    @lazy
    def is_question(self) -> bool:
        return self.mark == "?" or self.has("question")

    @lazy
    def terms(self) -> Terms:
        return _terms_in(self.clauses)

    @lazy
    def values(self) -> list[Value]:
        return [value for clause in self.clauses for value in clause.values]


class Passage(Normalised):
    """`voice` is "reply", "customer" or "evidence", and chooses the word lists."""

    def __init__(self, original: str, voice: str, additions: Matcher | None = None) -> None:
        super().__init__(original)
        self.voice = voice
        self.additions = additions

    @lazy
    def tokens(self) -> Tokens:
        return tokenise(self.text, SPELLINGS)

    @lazy
    def skimmed(self) -> Terms:
        """Its terms, from one pass that tells no clauses apart: for a text that only gives a claim its topic."""
        words = [START, *self.tokens[0], END]
        return terms_in(words, matcher_for("evidence").find(words, MEANINGS))

    @lazy
    def quoted(self) -> set[int]:
        return {
            offset
            for match in _QUOTED.finditer(self.text)
            if len(match[0]) < len(self.text) - 2
            for offset in range(match.start() + 1, match.end() - 1)
        }

    @lazy
    def _list_marks(self) -> set[int]:
        marks = _LIST_MARK.finditer(f"\n{self.text}")
        return {offset - 1 for mark in marks for offset in range(*mark.span(mark.lastindex or 0))}

    @lazy
    def clauses(self) -> list[Clause]:
        return [clause for sentence in self.sentences for clause in sentence.clauses]

    @lazy
    def names(self) -> set[str]:
        """Every list that occurs anywhere."""
        return _names_in(self.clauses)

    def has(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    @lazy
    def terms(self) -> Terms:
        return _terms_in(self.clauses)

    @lazy
    def values(self) -> list[Value]:
        found = find_values(self.text, exact_clock=self.voice == "evidence")
        marks = self._list_marks if found and (len(found) > 1 or found[0].end < len(self.text)) else ()
        return [value for value in found if value.start not in marks] if marks else found

    @lazy
    def value_starts(self) -> list[int]:
        return [value.start for value in self.values]

    def clause_at(self, offset: int) -> Clause | None:
        index = bisect_right(self.clauses, offset, key=lambda clause: clause.start)
        return self.clauses[index - 1] if index else None

    @lazy
    def sentences(self) -> list[Sentence]:
        sentences: list[Sentence] = []
        words, starts, _ = self.tokens
        list_marks = self._list_marks
        sentence = Sentence(self, len(sentences), listed=False)
        first = 0
        for last, following, mark in breaks(self.text, words, starts, self.quoted | list_marks):
            while first < last and starts[first] in list_marks:
                first, sentence.listed = first + 1, True
            for start in range(first, last, _MAX_CLAUSE_WORDS):
                end = min(last, start + _MAX_CLAUSE_WORDS)
                if words[start][0].isalnum() or any(word[0].isalnum() for word in words[start:end]):
                    sentence.clauses.append(Clause(sentence, start, end))
            first = following
            if sentence.clauses and (mark in SENTENCE_ENDS or len(sentence.clauses) >= _MAX_CLAUSES):
                sentence.mark = ":" if words[last - 1] == ":" else mark
                sentences.append(sentence)
                sentence = Sentence(self, len(sentences), listed=sentence.listed and mark != "\n")
            elif mark == "\n":
                sentence.listed = False
            elif mark == "?" and sentences and not sentence.clauses:
                sentences[-1].mark = mark
        return sentences


def _names_in(clauses: list[Clause]) -> set[str]:
    return clauses[0].hits.names if len(clauses) == 1 else set().union(*[clause.hits.names for clause in clauses])


def _terms_in(clauses: list[Clause]) -> Terms:
    return clauses[0].terms if len(clauses) == 1 else frozenset().union(*[clause.terms for clause in clauses])
