"""Whether the agent has asked the same thing before, in any wording."""

from itertools import islice, takewhile

from audit.gate.lexicon.matcher import END
from audit.gate.lexicon.words import STOP_WORDS, stem
from audit.gate.reading.asks import Ask, open_asks, specific
from audit.gate.reading.dialogue import Dialogue
from audit.gate.reading.passage import Clause
from audit.gate.reading.terms import Terms, is_han, wording
from audit.gate.support.answers import SINGLE, differ, subject_of

MAX_ASKS = 8  # of one message; each is compared with every earlier one

_SELDOM_TWO = frozenset({"size", "colour", "name", "model", "weight", "height", "floor_area", "mileage"})

_ALIKE = (
    {"place", "address"},
    {"place", "area"},
    {"when", "date"},
    {"when", "time"},
    {"age", "birthday"},
    {"party", "quantity"},
)


def asked_before(ask: Ask, dialogue: Dialogue) -> bool:
    earlier = (old for passage in dialogue.agent_said(8) for old in islice(open_asks(passage), MAX_ASKS))
    return any(_is_same(ask, old) for old in earlier)


def _is_same(ask: Ask, earlier: Ask) -> bool:
    clause, before = ask.clause, earlier.clause
    if clause.has("ask.experience") and before.has("ask.experience"):
        own, old = (specific(part.terms - _spanned(part, "ask.experience")) for part in (clause, before))
        return _overlap(own, old) or not own.isdisjoint(before.terms)
    is_other_side = differ(clause, before) and before.has("side")
    if not clause.values and not is_other_side and not _wanted(clause).isdisjoint(_wanted(before)):
        return True
    if differ(clause, before) or ask.is_open != earlier.is_open:
        return False
    if {value.terms for value in clause.values if not value.vague} - {value.terms for value in before.sentence.values}:
        return False
    subject, old_subject = subject_of(clause), subject_of(before)
    if ask.slot and earlier.slot:
        if ask.slot != earlier.slot:
            # "When?" after "What day?" is the same question. "What time?" after "When?" narrows it.
            is_alike = ask.slot in ("when", "place", "date") and {ask.slot, earlier.slot} in _ALIKE
            return is_alike and _overlap(subject, old_subject) and clause.members("side") <= before.members("side")
        if earlier.things > 1 and ask.things == 1:
            return False
        if ask.slot in SINGLE | _SELDOM_TWO or _overlap(subject, old_subject):
            return True
        return ask.slot == "quantity" and not wording(ask.terms).isdisjoint(earlier.terms)
    own, old = wording(ask.terms), wording(earlier.terms)
    if ask.slot or earlier.slot or not subject or not old_subject:
        return bool(own) and len(own & old) >= 0.75 * len(own | old)
    shared = len(subject & old_subject)
    if not ask.is_open and shared >= 2 and not is_han(clause.text) and not clause.has("modal.offer"):
        return 2 * shared >= len(subject)
    return shared >= (0.6 if ask.is_open else 0.75) * max(len(subject), len(old_subject)) or (
        ask.is_open and shared == len(subject)
    )


def _wanted(clause: Clause) -> set[str]:
    """What a "which" or an "or" chooses among: the year of "which tax year", the 分店 of 东区还是西区分店."""
    words = clause.words
    if clause.has("slot"):
        return set()
    if choosing := clause.find("ask.choosing"):
        after = choosing[0][1]
        after += 2 * (words[after] == "of" and clause.covers("determiner", after + 1))  # "which of our branches"
        nouns = words[after : after + 1] if is_han(words[after]) else takewhile(_is_noun, words[after : after + 3])
        return set(map(stem, nouns)) - {END}
    return {words[-3]} if clause.has("ask.alternative") and is_han(words[-3]) else set()


def _is_noun(word: str) -> bool:
    return word.isalpha() and word not in STOP_WORDS


def _spanned(clause: Clause, name: str) -> Terms:
    return frozenset().union(*[clause.terms_between(start - 1, end) for start, end in clause.find(name)])


def _overlap(subject: Terms, other: Terms) -> bool:
    return not subject or not other or not subject.isdisjoint(other)
