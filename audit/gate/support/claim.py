"""Something that a clause of the reply says, with the words around it that tell what it is said of."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from audit.gate.lazy import lazy
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.labels import label_of, lead_in
from audit.gate.reading.passage import Clause, Passage, Sentence
from audit.gate.reading.sources import Source
from audit.gate.reading.terms import Terms
from audit.gate.reading.value import Value, comparable

_SENTENCES_BACK = 12
_MESSAGES_BACK = 16
_MAX_BESIDE = 4


class Ring(NamedTuple):
    """Words at one distance from a claim. Those far from it can name its record, but not its field."""

    terms: Terms
    names_field: bool
    in_reply: bool = True


def mentions(part: Clause | Sentence | Passage) -> Terms:
    return _with(part.terms, part.values)


def _with(terms: Terms, values: list[Value]) -> Terms:
    if not values:
        return terms
    return terms.union(*[value.terms for value in values if not value.vague or value.kind in ("weekday", "code")])


class Setting:
    """What all the claims of a reply share."""

    def __init__(self, reply: Passage, dialogue: Dialogue, sources: Sequence[Source]) -> None:
        self.reply = reply
        self.dialogue = dialogue
        self.sources = sources
        self._history: dict[int, Terms] = {}

    @lazy
    def said(self) -> Terms:
        return mentions(self.reply)

    @lazy
    def asked(self) -> Terms:
        return frozenset().union(*map(mentions, self.dialogue.unanswered))

    @lazy
    def by_sentence(self) -> list[Terms]:
        """What each sentence of the reply is about. What it rules out ("the 6:50 is full") is not."""
        return [
            frozenset().union(*[mentions(clause) for clause in sentence.clauses if not is_refusal(clause)])
            for sentence in self.reply.sentences
        ]

    @lazy
    def profile(self) -> Terms:
        return frozenset().union(*[source.terms for source in self.sources if source.kind == "profile" and source.ok])

    @lazy
    def wants_another(self) -> bool:
        return any(passage.has("another") for passage in self.dialogue.unanswered)

    def history(self) -> Iterator[Terms]:
        """The earlier messages, newest first."""
        last = self.dialogue.customer_turns[-1]
        for index in range(last - 1, max(-1, last - 1 - _MESSAGES_BACK), -1):
            if index not in self._history:
                message = self.dialogue.read(index)
                self._history[index] = _with(message.skimmed, message.values)
            yield self._history[index]


def is_refusal(clause: Clause) -> bool:
    return clause.has("negation", "state_not.available", "state_not.stocked")


class Claim:
    def __init__(self, setting: Setting, clause: Clause, value: Value | None = None) -> None:
        self.setting = setting
        self.clause = clause
        self.sentence = clause.sentence
        self.value = value

    @lazy
    def label(self) -> Terms:
        if self.value:
            return label_of(self.clause, self.value)
        lead = lead_in(self.clause)
        return mentions(self.clause) | mentions(lead) if lead else mentions(self.clause)

    @lazy
    def asides(self) -> Terms:
        """The clauses of its sentence that state no value of its kind, and so may be about it."""
        return frozenset().union(*[mentions(clause) for clause in self.sentence.clauses if not self._competes(clause)])

    @lazy
    def beside(self) -> Terms:
        """The words that its clause gives to another value of its kind, which is then the one that answers to them."""
        own = self.value
        others = [value for value in self.clause.values if own and value is not own and value.kind == own.kind]
        return frozenset().union(*[label_of(self.clause, value) for value in others[:_MAX_BESIDE]]) - self.label

    @lazy
    def around(self) -> Terms:
        """Its sentence and the customer's question."""
        return mentions(self.sentence) | self.setting.asked

    @property
    def is_answer(self) -> bool:
        return self.sentence.index < 2 and not self.sentence.listed

    @property
    def is_heading(self) -> bool:
        """An id or a date may open a new part of the reply, which the words before it say nothing of."""
        if self.value is not None and self.value.kind == "weekday":
            return self.sentence.is_heading
        return self.value is not None and self.value.kind in ("code", "date") and not self.value.code.isdigit()

    def _competes(self, clause: Clause) -> bool:
        value = self.value
        if value is None:
            return clause.has("state", "state_not", "negation")
        others = (other for other in clause.values if other.kind == value.kind or not (value.unit and other.unit))
        return any(comparable(value, other) and not other.vague for other in others)

    def rings(self, messages_back: int = _MESSAGES_BACK) -> Iterator[Ring]:
        """From its own words outwards, to the start of the conversation and then the profile."""
        yield from self._near
        if self.sentence.has("another"):
            return
        sentences, index = self.setting.reply.sentences, self.sentence.index
        for before in reversed(sentences[max(0, index - _SENTENCES_BACK) : index]):
            yield Ring(self.setting.by_sentence[before.index], names_field=before.mark == ":" and not before.values)
            if before.has("another"):
                return
        if not self.setting.wants_another:
            yield Ring(self._asked, names_field=True, in_reply=False)
            for terms in islice(self.setting.history(), messages_back):
                yield Ring(terms, names_field=False, in_reply=False)
            yield Ring(self.setting.profile, names_field=False, in_reply=False)

    @lazy
    def _asked(self) -> Terms:
        """The question, less the values that its sentence has already ruled out."""
        refusals = filter(is_refusal, self.sentence.clauses[: self.clause.index])
        return self.setting.asked.difference(*[value.terms for clause in refusals for value in clause.values])

    @lazy
    def _near(self) -> list[Ring]:
        rings = [Ring(self.label, names_field=True)]
        if len(self.clause.values) > 1:
            rings.append(Ring(mentions(self.clause), names_field=False))
        rings += [
            Ring(mentions(before), names_field=not before.values)
            for before in reversed(self.sentence.clauses[: self.clause.index])
            if not is_refusal(before)
        ]
        later = self.sentence.clauses[self.clause.index + 1 :]
        if named := [mentions(clause) for clause in later if self.value and not self._competes(clause)]:
            rings.append(Ring(frozenset(term for terms in named for term in terms if term[0] == "="), False))
        return rings
