"""A reply moves the conversation on: it is not the previous reply again."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel

from audit.gate.finding import Finding, Words
from audit.gate.reading.passage import Passage
from audit.gate.reading.terms import wording
from audit.gate.turn import Turn

_NEARLY = 0.8  # the share of their words that two replies have in common, in order
_LONGEST = 2000  # words compared


def continuity(turn: Turn) -> Iterator[Finding]:
    reply, previous = turn.reply, turn.dialogue.previous_reply
    if previous is None or not reply.clauses or not _is_nearly(reply, previous):
        return
    asked = turn.dialogue.unanswered
    if any(message.has("say_again") for message in asked):
        return
    # The same frame around another answer is no repeat: "The blue one is $25" after "The red one is $20".
    new_values = {value.terms for value in reply.values} - {value.terms for value in previous.values}
    new_terms = wording(reply.terms - previous.terms)
    taken_up = any(not new_terms.isdisjoint(message.terms) for message in asked)
    if not new_values and not (taken_up and wording(previous.terms - reply.terms)):
        yield Finding("repeated", Words(0, len(reply.text)))


def _is_nearly(reply: Passage, previous: Passage) -> bool:
    words, earlier = _words(reply), _words(previous)
    in_order = Indel.normalized_similarity(words, earlier)
    return in_order >= _NEARLY or Indel.normalized_similarity(sorted(words), sorted(earlier)) >= _NEARLY + 0.05


def _words(passage: Passage) -> list[str]:
    return [word for word in passage.tokens[0] if word[0].isalnum()][:_LONGEST]
