"""Finds the states that a reply asserts, as against those that it wishes for, supposes or only names."""

from collections.abc import Iterator

from audit.gate.reading.passage import Clause
from audit.gate.reading.stances import stances_in
from audit.gate.support.claim import Claim, Setting
from audit.gate.support.mentions import is_proposed

SUPPLY = ("stocked", "available")
PROGRESS = ("shipped", "delivering", "delivered", "approved", "rejected", "pending", "ready", "paid", "cancelled")
STANDING = ("active", "delayed")


def state_claims(setting: Setting) -> Iterator[tuple[Claim, str, bool]]:
    """Each state that the reply asserts, and whether it says that the state holds."""
    if setting.reply.clauses and not (first := setting.reply.clauses[0]).has("condition"):
        yield Claim(setting, first), "well", True  # unless the reply says otherwise
    if opening := _opening(setting):
        yes = next((clause for clause in opening[:2] if clause.has("affirms") or _permits(clause)), None)
        yield (Claim(setting, yes), "yes", True) if yes else (Claim(setting, opening[0]), "so", True)
    for clause in setting.reply.clauses:
        if not clause.has("state", "state_not") or not _asserts(clause):
            continue
        for state, holds, hit in stances_in(clause):
            is_embedded = clause.precedes("condition", hit[0] + 1) or clause.precedes("wh", hit[0])
            if not is_embedded and not _is_prospect(clause, state, hit):
                yield Claim(setting, clause), state, holds


def _opening(setting: Setting) -> list[Clause]:
    """A first sentence that denies nothing. Its "yes" asserts what was asked, and its words that a thing is "so"."""
    first = setting.reply.sentences[0] if setting.reply.sentences else None
    if not first or first.is_question or first.has("negation", "state_not", "hedge", "condition", "exception"):
        return []
    return first.clauses


def _permits(clause: Clause) -> bool:
    """ "At 17 you can enrol" is a yes."""
    return clause.has("permits") and not clause.has("modal.offer") and any(value.is_amount for value in clause.values)


def _asserts(clause: Clause) -> bool:
    return not is_proposed(clause) and not clause.has("unconfirmed", "hedge", "apology", "supposed")


def _is_prospect(clause: Clause, state: str, hit: tuple[int, int]) -> bool:
    """What will, can or must come about is no state yet, and "the approved amount" only names a thing."""
    if clause.precedes("prospect", hit[0] + 1, within=4) and state not in ("free", "offered"):
        return True
    if state == "free" and any(value.kind == "time" and clause.word_at(value.end) == hit[0] for value in clause.values):
        return True  # "5 pm is free" is judged by its time
    if state == "free" and clause.has("at_a_price") and not clause.has("before_amount", "after_amount"):
        return True  # "a tent is free that night at £85"
    if clause.has("advice") and clause.find("advice")[0][0] < hit[0] and state != "free":
        return True
    if state in (*PROGRESS, *STANDING, "available") and clause.words[hit[0]].isascii():
        is_said = clause.precedes("copula", hit[0] + 1, within=3) or clause.covers("happened", hit[0])
        return not is_said and hit[1] - hit[0] < 3
    return state in PROGRESS and hit[1] + 2 < len(clause.words) and clause.words[hit[1]] in "后时的"


def is_incidental(claim: Claim, state: str) -> bool:
    """Past the answer, a word for a state is as a rule part of a step, unless the clause says that it is so now."""
    is_now = claim.clause.has("actual", "at_present") and not claim.clause.has("next_step", "duty")
    return claim.sentence.index > 0 and state != "stocked" and not is_now
