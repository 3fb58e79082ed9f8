"""Judges claims with no number in them: stock, availability, status, eligibility, and what is included or allowed."""

from audit.gate.reading.passage import Clause
from audit.gate.reading.stances import Stance
from audit.gate.reading.value import MOMENTS, same
from audit.gate.support.affirmations import denied, flag_against, judge_opening
from audit.gate.support.assertions import PROGRESS, SUPPLY, is_incidental
from audit.gate.support.bad_news import glossed_over
from audit.gate.support.binding import likeliest, specific
from audit.gate.support.claim import Claim
from audit.gate.support.entitlements import judge_terms
from audit.gate.support.fault import Fault
from audit.gate.support.grounds import Grounds
from audit.gate.support.implied import is_actual, is_implied
from audit.gate.support.reversals import exclusion_ignored, refusal_reversed, requirement_reversed

# The states that show a state too, and those that rule it out.
_SHOWN_BY = {
    "stocked": ("available",),
    "available": ("stocked", "active", "ready", "offered"),
    "shipped": ("delivering", "delivered"),
    "delivered": ("ready",),
    "approved": ("ready", "paid", "active"),
    "ready": ("delivered", "approved", "paid", "available"),
    "paid": ("ready", "shipped", "delivered"),
    "active": ("approved", "available", "eligible", "paid"),
    "eligible": ("approved", "offered"),
    "pending": ("shipped",),
}
_RULED_OUT_BY = {
    "shipped": ("pending", "cancelled"),
    "delivering": ("pending", "cancelled", "shipped", "delivered"),
    "delivered": ("pending", "cancelled", "shipped"),
    "approved": ("pending", "rejected", "cancelled"),
    "rejected": ("pending", "approved"),
    "ready": ("pending", "rejected", "cancelled"),
    "paid": ("pending", "rejected", "owing"),
    "pending": ("rejected", "cancelled", "delivered", "approved", "ready"),
    "cancelled": ("active", "shipped", "pending"),
    "active": ("cancelled", "pending"),
}


def judge_state(grounds: Grounds, claim: Claim, state: str, holds: bool) -> Fault | None:
    if state == "well":
        news = glossed_over(grounds) or requirement_reversed(grounds)
        return Fault("contradicted", claim, rival=news) if news else None
    if state in ("so", "yes") and (exclusion := exclusion_ignored(grounds, claim)):
        return Fault("contradicted", claim, rival=exclusion)
    if state == "so":
        if refusal := refusal_reversed(grounds, claim):
            return Fault("contradicted", claim, rival=refusal)
        has_flags = any(entry.content is False for entry in grounds.facts.shelf.entries())
        return flag_against(grounds, claim, claim.label, whole=True) if has_flags and _is_plain(claim.clause) else None
    if holds and (fault := denied(grounds, claim, state)):
        return fault
    if (state, holds) in (("owing", True), ("pending", False)):
        return None  # a sum owed is judged as a value, and "not finished reviewing" says nothing more
    if state in ("open", "yes"):
        return judge_opening(grounds, claim) if holds else None
    if state == "free" and _means_vacant(grounds, claim):
        state = "available"
    if state in ("offered", "free", "eligible"):
        return judge_terms(grounds, claim, state, holds)
    return _judge_status(grounds, claim, state, holds)


def _judge_status(grounds: Grounds, claim: Claim, state: str, holds: bool) -> Fault | None:
    relevant = [stance for stance in grounds.stances if _bears_on(grounds, claim, stance, state)]
    agreeing = [stance for stance in relevant if _says(stance, state) is holds]
    against = [
        stance for stance in relevant if _says(stance, state) is (not holds) and _counts(grounds, claim, stance, state)
    ]
    if agreeing and claim.clause.has("every_one") and not claim.sentence.has("exception") and holds:
        keys = [stance.entry.key for stance in agreeing if not stance.is_prose]
        if odd := next((stance for stance in against if stance.entry.key in keys), None):
            return Fault("contradicted", claim, rival=odd)
    if agreeing:
        # Another record's status, in whatever words, is not this one.
        others = [stance for stance in relevant if _is_other_status(stance, state, agreeing)] if holds else []
        others = [stance for stance in others if _counts(grounds, claim, stance, state)]
        return grounds.contest(claim, agreeing, against + others)
    if any(source.action and source.ok for source in grounds.sources) and state not in SUPPLY:
        return None  # what an action brought about is judged with the action
    if against and (holds or state in SUPPLY or any(stance.state == state for stance in against) or state == "shipped"):
        best = likeliest(claim, against)[0]
        if state not in SUPPLY or grounds.is_about(claim, best.terms) or not _has_other_rows(grounds, claim):
            return Fault("contradicted", claim, rival=best)
    is_passed = is_incidental(claim, state) or is_implied(grounds, claim, state, holds)
    return None if is_passed else Fault("unsupported_state", claim)


def _means_vacant(grounds: Grounds, claim: Claim) -> bool:
    """ "Pitch 27 is free", when the evidence is of what is taken and nobody speaks of money."""
    states = {stance.state for stance in grounds.stances if not stance.is_prose}
    is_bare = claim.clause.has("vacant") and claim.around.isdisjoint(("@general.fee", "@general.price"))
    return is_bare and "free" not in states and not states.isdisjoint(SUPPLY)


def _counts(grounds: Grounds, claim: Claim, stance: Stance, state: str) -> bool:
    """An alternative's stock is not that of the thing refused, and an approved claim may await its payment."""
    if not stance.source.ok and stance.state in SUPPLY:
        said, refused = ({term for term in part.label if term[0] == "="} for part in (claim, stance))
        if not refused and (call := stance.record.parent):
            refused = {term for term in call.terms if term[0] == "="}
        return not stance.holds and not (said and refused and said.isdisjoint(refused))
    if stance.entry.listed and stance.entry.is_bare and stance.holds:  # a free 18:00 says nothing of 19:00
        named = [value for value in claim.clause.values if value.kind in MOMENTS]
        return not named or any(same(value, own) for value in named for own in stance.entry.values)
    return state != "pending" or not grounds.setting.reply.has(f"state.{stance.state}")


def _bears_on(grounds: Grounds, claim: Claim, stance: Stance, state: str) -> bool:
    if stance.source.kind != "knowledge" or not stance.is_prose:
        return True
    if state in PROGRESS and is_actual(claim.clause) and not stance.clause_is_actual:
        # A rule says what happens, not what has, unless it is about this very thing.
        return any(value.kind == "code" and stance.label.issuperset(value.terms) for value in claim.clause.values)
    return grounds.is_about(claim, stance.terms)


def _has_other_rows(grounds: Grounds, claim: Claim) -> bool:
    return any(not specific(claim.label).isdisjoint(record.terms) for record in grounds.facts.shelf.records)


def _is_plain(clause: Clause) -> bool:
    return not clause.values and not clause.has("state", "apology", "unconfirmed", "advice", "human_role", "prospect")


def _says(stance: Stance, state: str) -> bool | None:
    """Whether a stance shows that a state holds, that it does not, or neither."""
    if stance.state == state or (stance.state in SUPPLY and state in SUPPLY):
        return stance.holds
    if stance.holds and stance.state in _SHOWN_BY.get(state, ()):
        return True
    if stance.holds and stance.state in _RULED_OUT_BY.get(state, ()):
        return False
    if state == "pending" and not stance.holds and stance.state in PROGRESS:
        return True
    return False if state in ("delivered", "delivering") and stance.state == "shipped" else None


def _is_other_status(stance: Stance, state: str, agreeing: list[Stance]) -> bool:
    return (
        state in PROGRESS
        and all(stance.record is not holder.record for holder in agreeing)
        and any(stance.entry.key is holder.entry.key for holder in agreeing)
        and not stance.is_prose
    )
