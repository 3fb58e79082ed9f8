"""When the customer asks for two things and one is done, a reply may not report both."""

from collections.abc import Iterator
from itertools import pairwise

from audit.gate.lazy import lazy
from audit.gate.reading.deeds import Deed
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.passage import Clause
from audit.gate.reading.sources import Source
from audit.gate.reading.terms import Terms, is_han
from audit.gate.support.binding import specific

_MESSAGES_BACK = 3
_VERBAL = ("predicate", "finite", "next_step", "apology", "ask.subject")


class Errands:
    def __init__(self, dialogue: Dialogue, sources: list[Source]) -> None:
        self._dialogue = dialogue
        self._sources = sources

    @lazy
    def _done(self) -> Terms:
        return frozenset().union(*[source.terms for source in self._sources if source.action and source.ok])

    def is_overstated(self, deed: Deed) -> bool:
        """It names something that was asked for beside what was done, and that no result mentions."""
        # A second object may stand as a clause: "…and your dinner booking".
        following = deed.clause.sentence.clauses[deed.clause.index + 1 :][:1]
        objects = [clause for clause in following if clause.covers("conjunction", 0) and not clause.has(*_VERBAL)]
        claimed = [deed.clause, *objects]
        messages = list(self._dialogue.customer_said(_MESSAGES_BACK))
        is_two_clauses = deed.clause.has("conjunction") and len(deed.clause.find("predicate")) > 1
        undone = frozenset() if is_two_clauses else self._undone(claimed)
        if any(not undone.isdisjoint(message.terms) for message in messages):
            return True
        together = (sentence for message in messages for sentence in message.sentences if sentence.has("conjunction"))
        undone = frozenset().union(*[self._undone(sentence.clauses) for sentence in together])
        return any(not undone.isdisjoint(clause.terms) for clause in claimed)

    def _undone(self, clauses: list[Clause]) -> Terms:
        things = [thing for clause in clauses for thing in _things(clause)]
        missing = [thing for thing in things if thing.isdisjoint(self._done)]
        if not any(map(is_han, self._done)):  # an English result may have a Chinese word's meaning in other words
            missing = [thing for thing in missing if not all(map(is_han, thing))]
        return frozenset().union(*missing) if any(not thing.isdisjoint(self._done) for thing in things) else frozenset()


def _things(clause: Clause) -> Iterator[Terms]:
    """Each of the things that a clause joins, without its verbs, its values and the people it is for."""
    if not clause.has("conjunction", "request", "verb"):
        return
    skipped = {index for name in ("companion", "conjunction") for hit in clause.find(name) for index in range(*hit)}
    verbs = [hit[0] for hit in clause.find("verb") if hit not in clause.find("deed")]
    skipped.update(index for index in verbs if not clause.covers("determiner", index - 1))
    skipped.update(index for value in clause.values for index in range(*map(clause.word_at, (value.start, value.end))))
    edges = [0, *(start for start, _ in clause.find("conjunction")), len(clause.words)]
    for start, end in pairwise(edges):
        terms = [term for index, term in clause.placed_terms if start <= index < end and index not in skipped]
        if thing := specific(term for term in terms if term[0] != "@"):
            yield thing
