"""What a reply asks the customer for: its questions and requests, each counted once."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from audit.gate.lexicon.hits import Hit
from audit.gate.reading.passage import Clause, Passage, Sentence
from audit.gate.reading.terms import GENERAL, Terms, is_han, wording

_SLOT_REACH = 4  # words between the asking word and the name of what it asks for
_FIGURES = frozenset({"weight", "height", "age", "party", "budget", "floor_area", "mileage", "quantity", "duration"})
# Details that Chinese lists with no comma between them.
_RUN_TOGETHER = frozenset({"name", "phone", "address", "email", "age", "reference", "height", "weight"})
_LIST_ITEM = 9  # words in a clause that only carries a list on


@dataclass(slots=True)
class Ask:
    clause: Clause
    start: int  # offsets in the passage
    end: int
    things: int  # how many things it asks for
    slot: str | None  # the first of them, if it is a common detail (slots.toml)

    @property
    def is_open(self) -> bool:
        """It wants a detail, not a yes or no."""
        return self.slot is not None or self.clause.has("wh", "ask.request")

    @property
    def terms(self) -> Terms:
        return self.clause.terms


def read_asks(passage: Passage) -> list[Ask]:
    asks: list[Ask] = []
    for sentence in passage.sentences:
        if sentence.listed and asks and _heads_list(asks[-1]) and not sentence.is_question:
            asks[-1].things += passage.sentences[sentence.index - 1].listed
            asks[-1].end = sentence.end
        elif sentence.is_question or sentence.has("ask.request"):
            for ask in _asks_in(sentence):
                if not any(_restates(ask, earlier) for earlier in asks[-3:]):
                    asks.append(ask)
    return asks


def _heads_list(ask: Ask) -> bool:
    """ "Please send:" heads a list of things to send. "Which would you like:" heads a list of choices."""
    sentence = ask.clause.sentence
    is_heading = sentence.mark == ":" or sentence.has("ask.following")
    return is_heading and ask.clause.has("ask.request") and not sentence.has("wh", "modal.read_back")


def _asks_in(sentence: Sentence) -> list[Ask]:
    asks: list[Ask] = []
    has_list = sentence.has("ask.joiner")
    for clause in sentence.clauses:
        if _is_head(clause, follows_ask=bool(asks)):
            asks.append(Ask(clause, clause.start, clause.end, _things(clause), _slot(clause)))
        elif asks and clause.precedes("ask.aside", 2):
            has_list = False
        elif asks and _carries_list_on(asks[-1], clause, has_list=has_list):
            asks[-1].things += 1
            asks[-1].end = clause.end
    if not asks and sentence.mark == "?":
        last = sentence.clauses[-1]
        asks.append(Ask(last, sentence.start, sentence.end, _things(last), _slot(last)))
    # "Could you tell me, what is…" and 请问，… open an ask and are none.
    return [ask for ask in asks[:-1] if ask.terms or ask.clause.has("wh")] + asks[-1:]


def _is_head(clause: Clause, *, follows_ask: bool) -> bool:
    if clause.has("ask.request"):
        return clause.sentence.is_question or not clause.has("closer", "ask.standing_offer")
    if (
        clause.has("question")
        or (clause.has("ask.either") and clause.sentence.mark == "?")
        or (clause.has("ask.having") and clause.has("slot") and clause.sentence.mark == "?")
    ):
        return True
    if not clause.has("wh") or clause.has("hedge", "condition") or not (follows_ask or clause.sentence.is_question):
        return False
    first = clause.find("wh")[0][0]
    return is_han(clause.words[first]) or (first <= 3 and not clause.has("ask.relative"))


def _carries_list_on(ask: Ask, clause: Clause, *, has_list: bool) -> bool:
    """The later items of "your name, phone number and address"."""
    if not ask.is_open or ask.clause.has("modal.read_back") or clause.has("ask.alternative"):
        return False
    if clause.covers("ask.joiner", 0) and clause.covers("determiner", 2):
        return ask.slot != "photo" and not any(
            clause.precedes(name, 7) for name in ("predicate", "promise", "modal.offer")
        )
    if clause.values or clause.sentence.has("ask.alternative"):
        return False
    if has_list and len(ask.clause.words) <= 5 and ask.clause.covers("wh", 1) and ask.clause.words[1].isascii():
        return True  # "What size, flavour and date would you like?"
    has_subject = clause.precedes("ask.subject", len(clause.words) - 2)
    if has_subject or clause.has("next_step", "promise", "modal.offer", "predicate") or _opens_with_verb(clause, 0):
        return False
    others = len(clause.members("slot") - {ask.slot})
    return len(clause.words) <= _LIST_ITEM + 3 * others and (has_list or others > 0)


def _opens_with_verb(clause: Clause, index: int) -> bool:
    while index < len(clause.words) - 1 and (clause.words[index] < " " or clause.covers("ask.joiner", index)):
        index += 1
    is_named = clause.covers("slot", index) or clause.covers("ask.detail", index + 1)
    is_noun = (is_named and not clause.covers("object_start", index + 1)) or "-" in clause.words[index + 1 : index + 2]
    return not is_noun and any(first == index for first, _ in clause.find("imperative") + clause.find("ask.subject"))


def _asking_part(clause: Clause) -> Hit:
    heads = clause.find("ask.request") + clause.find("wh") + clause.find("question")
    start = min(heads)[0] if heads else 0
    end = min((first for first, _ in clause.find("ask.aside") if first > start), default=len(clause.words))
    return (0 if is_han(clause.words[min(start + 1, len(clause.words) - 2)]) else start), end


def _things(clause: Clause) -> int:
    if clause.has("modal.read_back") and clause.values:
        return 1
    start, end = _asking_part(clause)
    joiners = [
        hit for hit in clause.find("ask.joiner") if start < hit[0] < end and not _opens_with_verb(clause, hit[1])
    ]
    asking = sorted(hit for hit in clause.find("wh") if start <= hit[0] < end)
    # 几月几号 is one thing, and so is an English wh-word that no "and" brings in.
    further = [
        hit
        for before, hit in itertools.pairwise(asking)
        if (hit[0] > before[1] + 1 if is_han(clause.words[hit[0]]) else clause.precedes("ask.joiner", hit[0], 1))
    ]
    slots = clause.members("slot", start, end) | clause.members("slot_ask", start, end)
    if not joiners and not further and clause.has("ask.request") and is_han(clause.words[-2]):
        return max(1, len(clause.members("slot", start, end) & _RUN_TOGETHER))  # 姓名电话
    if further or not joiners or clause.has("ask.alternative", "ask.choice") or slots == {"photo"}:
        return 1 + len(further)
    if clause.has("ask.request", "ask.listing"):
        return 1 + len(joiners)
    last = joiners[-1][1]
    names_another = any(last <= first <= last + 3 for first, _ in clause.find("slot") + clause.find("ask.detail"))
    return 2 if names_another and (asking or not clause.has("modal.offer")) else 1


def _slot(clause: Clause) -> str | None:
    if not clause.has("slot", "slot_ask", "any_ask"):
        return None
    start, end = _asking_part(clause)
    reach = _SLOT_REACH + 2 * (is_han(clause.words[-2]) and clause.has("ask.request"))
    heads = clause.find("wh") + clause.find("ask.request") + clause.find("ask.having")
    heads += clause.find("ask.alternative") if clause.has("slot_ask.time") else []
    for family in ("slot_ask", "slot", "any_ask"):
        found = [
            (first, first - last, name)
            for name in clause.members(family, start, end)
            for first, last in clause.find(f"{family}.{name}")
            if any(max(first - head_end, head - last) <= reach for head, head_end in heads)
        ]
        found = [item for item in found if item[2] != "kind"] or found  # "what sort of budget"
        found = [item for item in found if item[2] != "place" or not clause.has("slot_ask.date")] or found  # 在哪一天
        if found:  # "Where is the address?" asks for the address
            return (
                "address"
                if min(found)[2] == "place" and clause.has("slot.address", "slot_ask.address")
                else min(found)[2]
            )
    return None


def _restates(ask: Ask, earlier: Ask) -> bool:
    clause = ask.clause
    if ask.things > 1:
        return False
    if clause.sentence.clauses[0].has("ask.rewording") and clause.sentence is not earlier.clause.sentence:
        return True
    if earlier.clause.has("modal.read_back") and not ask.is_open and not earlier.slot:
        return True  # "Please confirm: two boxes. Shall I order them?"
    is_same_thing = clause.has("ask.about_it") or not wording(ask.terms).isdisjoint(earlier.terms)
    if earlier.clause.has("ask.need") and not (earlier.slot or ask.slot) and is_same_thing:
        return True
    if ask.slot:
        same_side = clause.members("side") <= earlier.clause.members("side")
        return same_side and (
            ask.slot == earlier.slot or {ask.slot, earlier.slot} in ({"when", "date"}, {"when", "time"})
        )
    if clause.sentence.clauses[0].precedes("ask.further", 2) and (clause.has("ask.detail") or is_han(clause.text)):
        return False  # "Also let me know the day."
    if earlier.is_open and clause.has("ask.suffices"):
        return True
    if clause.has("ask.echo") or any(first <= 1 for first, _ in clause.find("ask.alternative")):
        return True
    if not earlier.is_open and clause.sentence.has("condition"):
        return True  # "Shall I book it? If so, tell me."
    if earlier.is_open and clause.sentence.has("ask.alternative") and not clause.has("wh"):
        # The choices of the question before: "Which day? Monday or Tuesday?"
        if earlier.slot in _FIGURES:
            return bool(clause.values)
        return earlier.slot in (None, "kind") or bool(clause.values) or not clause.has("modal.addressee")
    own = specific(ask.terms)
    return len(own & earlier.terms) * 2 > len(own) or not (own or clause.has("wh", "closer"))


def specific(terms: Terms) -> Terms:
    return wording(terms) - GENERAL


def open_asks(passage: Passage) -> Iterator[Ask]:
    """The asks other than "anything else?"."""
    return (ask for ask in read_asks(passage) if not ask.clause.has("closer"))
