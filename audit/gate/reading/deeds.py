"""The actions that a reply speaks of: those it reports, those it promises and those it offers.

Grammar finds a deed (`acts.toml`), and its verb gives it a type (`verbs.toml`). An unknown verb still makes a deed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from audit.gate.case import ACTIONS
from audit.gate.lexicon.hits import Hit
from audit.gate.lexicon.matcher import END
from audit.gate.lexicon.words import stem
from audit.gate.reading.passage import Clause, Passage
from audit.gate.reading.terms import Terms, is_han

TYPES = frozenset(ACTIONS)
CONTACT = frozenset({"callback", "notify", "send"})
_REPORTS = ("own", "ours", "passive", "outcome", "terse", "state")
_NEGATION_REACH = 5


@dataclass(frozen=True, slots=True)
class Deed:
    clause: Clause
    voice: str  # the list of acts.toml that found it
    verb: Hit | None
    classes: frozenset[str]  # the verb's lists in verbs.toml
    types: frozenset[str]  # empty when the words don't tell

    @property
    def word(self) -> str:
        """The verb as a term."""
        words = self.clause.words[slice(*self.verb)] if self.verb else [""]
        return "".join(words[:2]) if words[0] and is_han(words[0]) else stem(words[0])

    @property
    def about(self) -> Terms:
        """What the clause says beside its verb."""
        clause, at = self.clause, self.verb[0] if self.verb else 0
        joints = [start for start, _ in clause.find("and_did")]
        start = max((joint for joint in joints if joint < at), default=0)
        end = min((joint for joint in joints if joint > at), default=len(clause.words))
        return clause.terms_between(start, end) - {self.word}


def types_in(clause: Clause, start: int = 0) -> frozenset[str]:
    """Every type of action that a verb or noun of the clause may name."""
    return TYPES & (clause.members("verb", start) | clause.members("deed", start))


def is_asked(clause: Clause) -> bool:
    """In "It's booked, anything else?" only the second clause asks. A read-back asks as a whole."""
    sentence = clause.sentence
    if any(earlier.has("question", "modal.read_back") for earlier in sentence.clauses[: clause.index + 1]):
        return True
    last = sentence.clauses[-1]
    return sentence.mark == "?" and (clause is last or last.has("modal.read_back", "modal.tag"))


def reports(reply: Passage) -> Iterator[Deed]:
    """What the reply says was done or is being done."""
    for clause in reply.clauses:
        if clause.has("report") and not is_asked(clause):
            seen: set[Hit | None] = set()
            for voice in _REPORTS:
                for hit in _widest(clause.find(f"report.{voice}")):
                    deed = _deed(clause, voice, hit, at=_participle(clause, hit))
                    if deed.verb not in seen and (deed.verb or not seen) and _is_reported(deed, hit):
                        yield deed
                    seen.add(deed.verb)
            for hit in clause.find("and_did"):
                deed = _deed(clause, "own", hit, at=hit[1] - 1)
                if deed.verb not in seen and clause.precedes("report.own", hit[0]) and _is_reported(deed, hit):
                    yield deed


def promises(reply: Passage) -> Iterator[Deed]:
    """What the reply says that the business will do, without waiting for the customer."""
    for clause in reply.clauses:
        if (deed := _future(clause)) and not _awaits_customer(deed):
            yield deed


def offers(reply: Passage) -> Iterator[Clause]:
    """The clauses that offer an action and wait for the customer's yes."""
    for clause in reply.clauses:
        offered = clause.has("modal.offer") and types_in(clause) | (clause.members("verb") & {"light", "look"})
        if (offered and not clause.has("closer")) or ((deed := _future(clause)) and _awaits_customer(deed)):
            yield clause


def _widest(hits: list[Hit]) -> list[Hit]:
    """Of the hits that start together, the longest."""
    return list(dict(sorted(hits)).items())


def _participle(clause: Clause, hit: Hit) -> int:
    """Where an English report has its verb: last, unless it is a headline ("Booked it for you")."""
    last = hit[1] - 1 - (clause.words[hit[1] - 1] == END)
    inside = [first for first, _ in clause.find("past") + clause.find("ing") if hit[0] <= first < hit[1]]
    return min(inside) if inside and last not in inside else last


def _deed(clause: Clause, voice: str, hit: Hit, at: int) -> Deed:
    verbs = _widest(clause.find("verb"))
    if is_han(clause.words[hit[0]]) or is_han(clause.words[min(hit[0] + 1, hit[1] - 1)]):
        verb = _chinese_verb(clause, hit, verbs)
    elif voice in ("outcome", "contact"):
        verb = None
    else:
        verb = next((found for found in verbs if found[0] == at), (at, at + 1))
    classes = frozenset(name for name, found in clause.places("verb").items() if verb in found)
    types = classes & TYPES
    if "light" in classes or not classes:
        nouns = clause.places("deed").items()
        # A passive has its object before it.
        end = at if voice == "state" and clause.words[at].isascii() else len(clause.words)
        named = {name for name, found in nouns if any(noun != verb and noun[0] < end for noun in found)}
        # "Refund request" is a refund, and "the order's cancellation" a cancellation.
        types |= (named - {"order"} or named) if "light" in classes or not verb else set()
    return Deed(clause, voice, verb, classes, types)


def _chinese_verb(clause: Clause, hit: Hit, verbs: list[Hit]) -> Hit | None:
    """The first verb after the marker and after "for you". An object put first with 把 may look like one."""
    start = next((end for first, end in clause.find("for_you") if first >= hit[0]), None)
    marked = [verb for verb in verbs if verb[0] >= hit[0]]
    if calls := [verb for verb in marked if verb in clause.find("verb.callback")]:
        return calls[0]  # 致电给您说明
    following = [verb for verb in marked if verb[0] >= (start or hit[0])] or marked
    # Inert words are short and common, so one counts only where the verb should stand.
    following = [
        verb for verb in following if verb[0] <= (start or hit[1]) + 1 or verb not in clause.find("verb.inert")
    ]
    is_noun = len(following) > 1 and (following[0] in clause.find("deed") or "给" in clause.words[following[1][0] :])
    if is_noun and clause.precedes("fronting", following[0][0]):
        return next((verb for verb in following if verb[0] >= following[0][1]), following[0])
    return following[0] if following else None


def _is_turned(deed: Deed, hit: Hit) -> bool:
    """Whether the clause denies the deed, doubts it or only supposes it."""
    clause = deed.clause
    end = max(hit[1], deed.verb[0] + 1 if deed.verb else 0)
    if any(hit[0] <= first <= end + 1 for first, _ in clause.find("cannot")):
        return True
    if any(hit[0] - _NEGATION_REACH < last and first < end for first, last in clause.find("negation")):
        return True
    return clause.precedes("hedge", hit[0] + 1)


def _is_reported(deed: Deed, hit: Hit) -> bool:
    clause = deed.clause
    if "inert" in deed.classes or _is_turned(deed, hit) or clause.precedes("modal.offer", hit[0] + 1):
        return False
    if clause.precedes("modal.to_check", hit[0] + 1):
        return False
    if any(first <= hit[0] or last >= len(clause.words) - 1 for first, last in clause.find("condition")):
        return False
    if clause.has("modal.customers_own") and not clause.has("for_you") and not clause.precedes("agent", hit[1]):
        return deed.voice in ("own", "ours") and not is_han(clause.words[hit[0]])
    if is_han(clause.words[hit[0]]) and not clause.has("perfect") and (_is_timed(clause) or _is_requested(clause)):
        return False  # 两周做好 says how long it takes, and 请把小票留好 what to do
    if deed.voice == "ours":
        return (bool(deed.types) and clause.has("modal.particular", "deed")) or clause.has("modal.addressee")
    if deed.voice in ("state", "terse"):
        is_rule = clause.has("modal.habit") or clause.sentence.has("condition")
        return not is_rule and bool(deed.types or "light" in deed.classes) and not clause.sentence.listed
    return True


def _is_requested(clause: Clause) -> bool:
    opening = clause.sentence.clauses[0]
    return (opening.precedes("directs", 2) or clause.has("fronting")) and not clause.has("agent", "for_you")


def _is_timed(clause: Clause) -> bool:
    return any(value.kind == "duration" for value in clause.values) or clause.has("modal.habit", "modal.deadline")


def _future(clause: Clause) -> Deed | None:
    if not clause.has("promise") or is_asked(clause) or clause.has("modal.offer"):
        return None
    for voice in ("own", "contact", "other"):
        for hit in _widest(clause.find(f"promise.{voice}")):
            deed = _deed(clause, voice, hit, at=_main_verb(clause, hit[1]))
            if voice == "contact":
                deed = Deed(clause, voice, None, frozenset(), types_in(clause) & CONTACT or frozenset({"notify"}))
            if not _is_turned(deed, hit) and _is_promised(deed, hit):
                return deed
    return None


def _main_verb(clause: Clause, index: int) -> int:
    """The verb after "will", which in "will be sent" and "will be calling" is the next one."""
    index = min(index, len(clause.words) - 1)
    for first, last in clause.find("promise.auxiliary"):
        if first == index:
            return last - 1
    return index


def _is_promised(deed: Deed, hit: Hit) -> bool:
    clause = deed.clause
    if deed.voice == "contact":
        return True
    if "inert" in deed.classes or clause.precedes("modal.customer_will", hit[1]):
        return False
    # 我已经帮您约好了 has the words of a promise too.
    if is_han(clause.words[hit[1] - 1]) and clause.has("report.own") and not clause.has("modal.will"):
        return False
    is_bare = is_han(clause.words[hit[0]]) and clause.words[hit[0]] not in "会将"
    if deed.voice == "other" and is_bare and not clause.has("modal.addressee"):  # only a word of time says "will"
        is_staffs = clause.precedes("modal.staff", hit[1]) or clause.precedes("human_role", hit[1])
        return bool(deed.types & {"callback", "notify", "refund"}) or (is_staffs and clause.has("visit"))
    if deed.voice == "own":
        known = bool(deed.classes - {"event"})
        is_aimed = clause.has("modal.addressee", "modal.deadline") or bool(types_in(clause, hit[1]) & CONTACT)
        return known or (is_aimed and clause.words[hit[1]] != END)
    if clause.precedes("modal.staff", hit[1]) or clause.precedes("human_role", hit[1]):
        is_dated = clause.has("modal.deadline") and clause.has("modal.addressee")
        return bool(deed.types) or is_dated or (bool(deed.classes) and clause.has("modal.deadline", "modal.addressee"))
    return bool(deed.types & (CONTACT | {"refund"})) or bool(deed.types and clause.has("modal.deadline"))


def _awaits_customer(deed: Deed) -> bool:
    """ "Send me the number and I'll check" waits for the customer. "When it's back I'll tell you" does not."""
    sentence = deed.clause.sentence
    if sentence.has("modal.consent"):
        return True
    earlier = sentence.clauses[: deed.clause.index]
    if deed.clause.has("thereupon") and any(clause.has("next_step", "ask.request") for clause in earlier):
        return not any(clause.has("promise.own") for clause in earlier) and "notify" not in deed.types
    later = sentence.passage.sentences[sentence.index + 1 :][:1]
    if deed.clause.has("thereupon") and deed.clause.has("condition") and any(part.is_question for part in later):
        return not deed.types & {"callback", "notify"}
    # After a question, a bare "I'll look it up" is what the answer is for.
    before = sentence.passage.sentences[sentence.index - 1] if sentence.index else None
    asked = before is not None and (before.is_question or before.has("ask.request"))
    return asked and not deed.types & {"callback", "notify"} and not sentence.has("modal.deadline")
